"""The job graph, which follows from the configuration alone."""

from collections.abc import Sequence
from contextlib import suppress

from phonolid.config.outputs import OUTPUTS, PAPERS
from phonolid.config.schema import Config
from phonolid.errors import PhonolidError
from phonolid.report.published import Published
from phonolid.workflow.experiment_plan import ExperimentPlan, ancestors
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.papers import Tabulate


class Plan:
    """A target is an experiment, or `papers`. Each is planned when it is first asked for."""

    def __init__(self, config: Config) -> None:
        self.config, self.targets = config, [*config.experiments, PAPERS]
        self.jobs: dict[str, Job] = {}
        self._planned: dict[str, tuple[list[str], list[ExperimentPlan]]] = {}

    def outputs(self, target: str, step: str | None = None) -> list[str]:
        """Its final outputs, or all that it needs of one step."""
        outputs, plans = self._plan(target)
        self._require_folders(target, plans)
        return [own for own, job in ancestors(self.jobs, outputs).items() if job.step == step] if step else outputs

    def job(self, output: str) -> Job:
        if output in self.jobs:
            return self.jobs[output]
        for target in self.targets:
            if output.startswith((f"exp/{target}/", f"exp/{target}.")):
                self._plan(target)
        for target in self.targets:
            if output not in self.jobs:
                # A fault in some other experiment is none of this output's.
                with suppress(PhonolidError):
                    self._plan(target)
        if output not in self.jobs:
            raise PhonolidError(f"no experiment makes {output}")
        return self.jobs[output]

    def _plan(self, target: str) -> tuple[list[str], list[ExperimentPlan]]:
        if target == PAPERS and target not in self._planned:
            published = Published.read()
            systems = published.systems()
            if missing := {name for own in systems.values() for name in own} - set(self.config.systems):
                raise PhonolidError(f"`papers` needs the systems {', '.join(sorted(missing))}")
            plans = [ExperimentPlan(self.config, name, self.jobs) for name in systems]
            scored = {own.name: own.scored(systems[own.name])[0].model_copy(update={"tasks": {}}) for own in plans}
            self.jobs[OUTPUTS[PAPERS]] = Tabulate(published=published, scored=scored)
            self._planned[target] = [OUTPUTS[PAPERS]], plans
        elif target not in self._planned:
            plan = ExperimentPlan(self.config, target, self.jobs)
            self._planned[target] = plan.targets(), [plan]
        return self._planned[target]

    def _require_folders(self, target: str, plans: Sequence[ExperimentPlan]) -> None:
        config = self.config
        needed = dict.fromkeys(name for plan in plans for own in plan.corpora for name in config.unset_folders(own))
        if needed:
            choices = (own.split("|") for plan in plans for own in config.experiments[plan.name].train)
            optional = (name for *preferred, _ in choices for own in preferred for name in config.unset_folders(own))
            lines = (f"  {name}: {config.catalogue[name]}" for name in [*needed, *dict.fromkeys(optional)])
            raise PhonolidError("\n".join([f"{target} needs these set under `folders:` in config.yaml:", *lines]))
