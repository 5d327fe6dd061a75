"""The job graph, which follows from the configuration alone."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from phonolid.config.outputs import OUTPUTS, PAPERS
from phonolid.config.schema import AnswerOptions, Config
from phonolid.errors import PhonolidError
from phonolid.report.published import Published
from phonolid.workflow.experiment_plan import ExperimentPlan, outputs_of_step
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.archive import JoinShards
from phonolid.workflow.jobs.archive_list import ListArchive
from phonolid.workflow.jobs.archive_shard import IdentifyShard
from phonolid.workflow.jobs.papers import TabulatePapers


class _PlannedTarget(NamedTuple):
    """A target's final outputs, and the plans of the experiments behind them."""

    outputs: list[str]
    experiments: list[ExperimentPlan]


class Plan:
    """The jobs of all targets, by output. Each experiment or archive, and `papers`, is planned when asked for."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.targets = [*config.experiments, *config.archives, PAPERS]
        self.jobs: dict[str, Job] = {}
        self._planned: dict[str, _PlannedTarget] = {}

    def outputs(self, target: str, step: str | None = None) -> list[str]:
        """A target's final outputs, or all that it needs of one step."""
        planned = self._plan(target)
        self._require_folders(target, planned.experiments)
        return outputs_of_step(self.jobs, planned.outputs, step) if step else planned.outputs

    def job(self, output: str) -> Job:
        """The job that makes an output. Targets are planned until one has it, first any that its path names."""
        if output in self.jobs:
            return self.jobs[output]
        for target in self.targets:
            if output.startswith((f"exp/{target}/", f"exp/{target}.", f"exp/archives/{target}.")):
                self._plan(target)
        for target in self.targets:
            if output not in self.jobs:
                # A fault in some other experiment is none of this output's.
                with suppress(PhonolidError):
                    self._plan(target)
        if output not in self.jobs:
            raise PhonolidError(f"no experiment makes {output}")
        return self.jobs[output]

    def _plan(self, target: str) -> _PlannedTarget:
        if target not in self._planned:
            plan = self._plan_archive if target in self.config.archives else self._plan_experiment
            self._planned[target] = self._plan_papers() if target == PAPERS else plan(target)
        return self._planned[target]

    def _plan_experiment(self, name: str) -> _PlannedTarget:
        plan = ExperimentPlan(self.config, name, self.jobs)
        return _PlannedTarget(plan.targets(), [plan])

    def _plan_archive(self, name: str) -> _PlannedTarget:
        def add(job: Job, label: str) -> Path:
            output = OUTPUTS[job.step].format(name=label)
            self.jobs[output] = job
            return Path(output)

        archive = self.config.archives[name]
        listing = add(ListArchive(audio=tuple(map(self.config.expand, archive.audio)), shards=archive.shards), name)
        model, options = self.config.expand(archive.model), archive.part(AnswerOptions)
        shards = tuple(
            add(IdentifyShard(listing=listing, shard=shard, model=model, options=options), f"{name}.{shard}")
            for shard in range(archive.shards)
        )
        return _PlannedTarget([str(add(JoinShards(shards=shards), name))], [])

    def _plan_papers(self) -> _PlannedTarget:
        published = Published.read()
        systems_by_experiment = published.systems()
        needed = {system for systems in systems_by_experiment.values() for system in systems}
        if missing := needed - set(self.config.systems):
            raise PhonolidError(f"`papers` needs the systems {', '.join(sorted(missing))}")
        plans = [ExperimentPlan(self.config, name, self.jobs) for name in systems_by_experiment]
        scored = {}
        for plan in plans:
            tests, _ = plan.scored(systems_by_experiment[plan.name])
            scored[plan.name] = tests.model_copy(update={"tasks": {}})
        self.jobs[OUTPUTS[PAPERS]] = TabulatePapers(published=published, scored=scored)
        return _PlannedTarget([OUTPUTS[PAPERS]], plans)

    def _require_folders(self, target: str, plans: Sequence[ExperimentPlan]) -> None:
        """Stop if a corpus in use lacks a folder. The message also lists those of any `a` passed over in `a|b`."""
        needed = self._unset_folders([corpus for plan in plans for corpus in plan.corpora])
        if not needed:
            return
        preferred = []
        for plan in plans:
            for choice in self.config.experiments[plan.name].train:
                preferred += choice.split("|")[:-1]
        lines = [f"  {name}: {self.config.catalogue[name]}" for name in [*needed, *self._unset_folders(preferred)]]
        raise PhonolidError("\n".join([f"{target} needs these set under `folders:` in config.yaml:", *lines]))

    def _unset_folders(self, corpora: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(name for corpus in corpora for name in self.config.unset_folders(corpus)))
