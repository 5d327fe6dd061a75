"""Which edits of code rerun a job."""

import os
import re

import pytest
from helpers import ROOT, Project

from phonolid.config.outputs import OUTPUTS
from phonolid.core.files import digest
from phonolid.workflow.code_digest import code_digest, reachable_code

SCRIPT = "from helper import Settings, work\nprint(work(Settings()), file=open('out', 'w'))\n"
HELPER = '''"""The module."""
import logging
from numpy import log2 as logarithm
log, SCALE = logging.getLogger(), 2


class Settings(Record):
    """The class."""
    size: int = Field(default=3, description="The size.")

    @model_validator(mode="after")
    def _checked(self):
        return self

    def apply(self, value: float) -> float:
        return SCALE * logarithm(value)

    def fit(self):
        return 7


@overload(abs)
def registered():
    return 5


def work(settings):
    faults = ["the first fault"]
    faults.append("the second fault")
    if settings.size < 0:
        raise PhonolidError(f"{settings.size} is too small")
    log.info("at work")
    return getattr(settings, "apply")(4)


def unused():
    return 9
'''


def digest_with(helper, tmp_path):
    folder = tmp_path / digest(helper)
    folder.mkdir()
    (folder / "script.py").write_text(SCRIPT)
    (folder / "helper.py").write_text(helper)
    return code_digest(folder / "script.py")


@pytest.mark.parametrize(
    ("old", "new", "reruns"),
    [
        ("return 7", "return 7  # A comment.", False),
        ("The module.", "Words.", False),
        ("The class.", "Words.", False),
        ("def work(settings):\n", 'def work(settings):\n    """Words."""\n', False),
        ("The size.", "Words.", False),
        ("is too small", "is negative", False),
        ("the first", "one", False),
        ("the second", "another", False),
        ('log.info("at work")', 'log.warning("busy")\n    print("still")', False),
        ("value: float) -> float", "value: int)", False),
        ("import logging", "import logging, json", False),
        ("return 7", "return 8", False),
        ("return 9", "return 8", False),
        ("(), 2", "(), 3", True),
        ("default=3", "default=4", True),
        ("size: int", "size: float", True),
        ("return self", "return None", True),
        ("SCALE * ", "SCALE + ", True),
        ("log2 as", "log10 as", True),
        ("return 5", "return 6", True),
        ("size < 0", "size < 1", True),
    ],
)
def test_only_what_can_change_an_output_changes_the_digest(old, new, reruns, tmp_path):
    assert old in HELPER
    assert (digest_with(HELPER, tmp_path) != digest_with(HELPER.replace(old, new), tmp_path)) == reruns


def test_a_later_process_takes_the_digest_from_the_cache_until_a_file_changes(tmp_path):
    project, environment = Project(tmp_path), os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    script = f"from {code_digest.__module__} import *; print(code_digest(Path('script.py').absolute()))"
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "helper.py").write_text(HELPER)
    assert project.python("-c", script, env=environment).stdout.strip() == digest_with(HELPER, tmp_path)
    (kept,) = tmp_path.glob("cache/phonolid/code-digests/*")
    kept.write_text("kept")
    assert project.python("-c", script, env=environment).stdout == "kept\n"
    (tmp_path / "helper.py").write_text(edited := HELPER.replace("(), 2", "(), 3"))
    assert project.python("-c", script, env=environment).stdout.strip() == digest_with(edited, tmp_path)


def reached_by(step):
    return {text.partition(":")[0] for text in reachable_code(ROOT / f"phonolid/workflow/jobs/{step}.py")}


@pytest.mark.parametrize(
    ("step", "runs", "does_not"),
    [
        (
            "features",
            {"Mfcc.frames", "Losses.advance", "_leaked_steps", "_speech_frames"},
            {"build_graph", "read_manifest"},
        ),
        (
            "counts",
            {"ExactCounter.count", "LatticeCounter.decoder_options", "product", "_VectorModel"},
            {"SvmSettings._solve", "ToptSettings.fit"},
        ),
        (
            "classifier",
            {"SvmSettings._solve", "VsmSettings.with_dev_rows", "assign_folds"},
            {"calibrate", "build_graph"},
        ),
    ],
)
def test_a_step_depends_on_what_it_runs(step, runs, does_not):
    assert runs <= reached_by(step) and not does_not & reached_by(step)


@pytest.mark.parametrize("step", list(OUTPUTS)[: list(OUTPUTS).index("results")])
def test_no_sentence_is_part_of_a_costly_steps_digest(step):
    texts = reachable_code(ROOT / f"phonolid/workflow/jobs/{step}.py")
    strings = (found for text in texts for found in re.findall(r"""(['"])(.*?)\1""", text))
    assert not [string for _, string in strings if re.search(r"\b(the|is|has|was|no|an?) [a-z]{2,} [a-z]", string)]
