"""The faults of a configuration that lie between its entries, each with the place of the setting to blame."""

from collections.abc import Iterator, Sequence

from phonolid.config.layers import Location, suggestion
from phonolid.config.outputs import OUTPUTS
from phonolid.config.schema import Config, trainers
from phonolid.core.closure import closure

Faults = Iterator[tuple[Location, str]]

_RESERVED_EXPERIMENTS = {*OUTPUTS, "shared", "log", "jobs", "help", "archives"}
_TAKEN = "this name is taken by the recipe itself"


def find_faults(config: Config) -> list[tuple[Location, str]]:
    """The faults that stop every experiment. Each sort is looked for only once there are none of the sort before."""
    return list(_unknown_names(config)) or list(_cycles(config)) or list(_gaps(config))


def find_mismatches(config: Config) -> Faults:
    """Recognisers whose members do not fit together. They stop only the experiments that use them."""
    for name, settings in config.recognisers.items():
        needs, location = settings.needs(), ("recognisers", name, "of")
        frames = set(map(config.frames, needs.members))
        if len(frames) > 1:
            yield location, "these recognisers have different `frames`"
        if needs.member_alignments and not all(
            config.recognisers[member].writes_alignments for member in needs.members
        ):
            yield location, "needs recognisers of the kind `gmm`, for their alignments"
        elif needs.member_frames and {choice.kind for choice in frames} != {needs.member_frames}:
            yield location, f"needs recognisers on `{needs.member_frames}` frames"


def _unknown_names(config: Config) -> Faults:
    for location, names, section in _references(config):
        known = [*getattr(config, section), *(config.sweeps if section == "systems" else ())]
        for name in dict.fromkeys(names):
            if name not in known:
                yield location, f"`{name}` is not under `{section}`{suggestion(name, known)}"
            elif names.count(name) > 1:
                yield location, f"`{name}` stands twice"


def _cycles(config: Config) -> Faults:
    for name in config.systems:
        if name in closure(config.members(name), config.members):
            yield ("systems", name, "systems"), "a fusion cannot hold itself"
    for name in config.recognisers:
        if name in closure(config.made_of(name), config.made_of):
            yield ("recognisers", name), "a recogniser cannot be made of itself"


def _gaps(config: Config) -> Faults:
    for location, trainer in _frame_trainers(config):
        if not config.recognisers[trainer].trains_frame_source:
            yield location, f"`{trainer}` is not of the kind `neural`"
    for name in sorted({"trials", "report"} & set(config.systems)):
        yield ("systems", name), _TAKEN
    for name in config.archives:
        if name in (*_RESERVED_EXPERIMENTS, *config.experiments):
            yield ("archives", name), "this name is taken by an experiment, or by the recipe itself"
    for name, experiment in config.experiments.items():
        if name in _RESERVED_EXPERIMENTS:
            yield ("experiments", name), _TAKEN
        scored = config.variants(experiment.systems)
        for system in closure(scored, config.members):
            needs = config.systems[system].needs()
            if needs.uses_recognisers and not (needs.recognisers or experiment.recognisers):
                yield ("experiments", name), f"needs `recognisers` for the system `{system}`"
            if experiment.folds == "corpora" and not config.systems[system].fits_without_some_classes():
                problem = f"`corpora` may leave a class out of a round, which the system `{system}` cannot bear"
                yield ("experiments", name, "folds"), problem
        for baseline, others in experiment.baselines.items():
            for system in config.variants([baseline, *others]):
                if system not in scored:
                    yield ("experiments", name, "baselines", baseline), f"`{system}` is not among its `systems`"


def _frame_trainers(config: Config) -> Iterator[tuple[Location, str]]:
    """Each `frames` setting that names a recogniser, with that name."""
    for section in ("recognisers", "systems"):
        for name, settings in getattr(config, section).items():
            for trainer in trainers(settings.needs().frames):
                yield (section, name, "frames"), trainer


def _references(config: Config) -> Iterator[tuple[Location, Sequence[str], str]]:
    """Each setting that names other entries, with those names and the section that must have them."""
    for location, trainer in _frame_trainers(config):
        yield location, [trainer], "recognisers"
    for name, recogniser in config.recognisers.items():
        for corpus in recogniser.needs().corpora:
            yield ("recognisers", name, "corpus"), corpus.split("|"), "corpora"
        yield ("recognisers", name, "of"), recogniser.needs().members, "recognisers"
    for name, system in config.systems.items():
        needs = system.needs()
        yield ("systems", name, "recognisers"), needs.recognisers, "recognisers"
        yield ("systems", name, "systems"), needs.systems, "systems"
    for name, experiment in config.experiments.items():
        yield ("experiments", name, "train"), "|".join(experiment.train).split("|"), "corpora"
        for test in experiment.tests:
            yield ("experiments", name, "tests"), test.split("+"), "corpora"
        yield ("experiments", name, "systems"), experiment.systems, "systems"
        yield ("experiments", name, "recognisers"), experiment.recognisers, "recognisers"
