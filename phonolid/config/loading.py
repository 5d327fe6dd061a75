"""Which files a configuration is read from, and reading them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from phonolid.config.checks import find_faults, find_mismatches
from phonolid.config.layers import Layers
from phonolid.config.schema import Config
from phonolid.config.sweeps import expand_sweeps
from phonolid.core.kinds import records_within
from phonolid.errors import PhonolidError, raise_faults

_PACKAGE = Path(__file__).parents[1]
# In a wheel the recipe lies inside the package, and in a checkout beside it.
RECIPE = _PACKAGE / "recipe" if (_PACKAGE / "recipe").is_dir() else _PACKAGE.parent

_SHIPPED = tuple(RECIPE / f"conf/{name}.yaml" for name in ("methods", "toy", "presets", "papers", "nist", "public"))


def config_files(given: Iterable[Path], recipe: Path = RECIPE) -> list[Path]:
    """The layers that users edit: the recipe's `config.yaml`, the current folder's, and those given."""
    defaults, local = recipe / "config.yaml", Path("config.yaml")
    if not local.exists():
        return [defaults, *given]
    return [local, *given] if local.samefile(defaults) else [defaults, local, *given]


def load_config(
    files: Sequence[Path], overrides: Mapping[str, Any] | None = None, beneath: Sequence[Path] = _SHIPPED
) -> Config:
    """The checked configuration, from layers: those `beneath`, then the files in order, then `overrides`."""
    layers = Layers([*beneath, *files], overrides or {}, Config)
    sweeps = expand_sweeps(layers)
    try:
        config = Config.model_validate(layers.values)
    except ValidationError as error:
        keys = [key for record in records_within(Config) for key in record.model_fields]
        raise PhonolidError("\n".join(dict.fromkeys(layers.explain(fault, keys) for fault in error.errors()))) from None
    config.sweeps.update(sweeps)
    raise_faults(list(dict.fromkeys(layers.describe(location, problem) for location, problem in find_faults(config))))
    for location, problem in find_mismatches(config):
        config.unfit[str(location[1])] = layers.describe(location, problem)
    return config
