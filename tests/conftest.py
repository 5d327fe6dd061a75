import pytest
from helpers import Project


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The toy experiment, run once by the real Snakefile in a folder with an awkward name."""
    project = Project(tmp_path_factory.mktemp("toy") / "it's a földer")
    project.first_run = project.phonolid("run", "toy", "--cores", "2")
    assert project.first_run.returncode == 0, project.first_run.stderr[-5000:]
    return project
