"""Sweeps: a list in the place of one value makes a system for each of its items."""

import itertools
import math
import re
import typing
from collections.abc import Iterator
from functools import cache
from typing import Any

from phonolid.config.kinds import AnySystemSettings
from phonolid.config.layers import Layers, Location
from phonolid.core.kinds import records_within
from phonolid.core.records import Record
from phonolid.errors import PhonolidError

MOST_VARIANTS = 200


class Sweep(Record):
    """The settings that vary, and each system's values for them."""

    settings: tuple[str, ...]
    variants: dict[str, tuple[str, ...]]

    def is_numeric(self, setting: int) -> bool:
        """Whether the setting at this index has a number among its values."""
        return any(values[setting][:1].isdigit() for values in self.variants.values())


def expand_sweeps(layers: Layers) -> dict[str, Sweep]:
    """Put its variants in the place of each swept system, and return the sweeps by name."""
    systems = layers.values.get("systems")
    if not isinstance(systems, dict):
        return {}
    sweeps = {}
    for name, system in list(systems.items()):
        lists = dict(_swept_lists(system, ())) if isinstance(system, dict) else {}
        if not lists:
            continue
        if not 0 < math.prod(map(len, lists.values())) <= MOST_VARIANTS:
            raise PhonolidError(layers.describe(("systems", name), f"a sweep makes from 1 to {MOST_VARIANTS} systems"))
        variants = {}
        for values in itertools.product(*lists.values()):
            labels = tuple(map(_label, values))
            variant = re.sub(r"[^A-Za-z0-9-]", "_", "-".join([name, *labels]))
            if variant in systems:
                raise PhonolidError(layers.describe(("systems", name), f"its sweep makes a second system `{variant}`"))
            variants[variant] = labels
            systems[variant] = _with_choices(system, (), dict(zip(lists, values, strict=True)))
            layers.derive(("systems", variant), ("systems", name))
        del systems[name]
        sweeps[name] = Sweep(settings=tuple(".".join(map(str, keys)) for keys in lists), variants=variants)
    return sweeps


def _swept_lists(value: Any, keys: Location) -> Iterator[tuple[Location, list[Any]]]:
    """Each list to sweep over, with its keys. A setting that takes a list anyway is swept by a list of lists."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _swept_lists(inner, (*keys, key))
    elif isinstance(value, list):
        takes_a_list = keys[-1] in _list_settings()
        if not takes_a_list or any(isinstance(item, list) for item in value):
            yield keys, value


@cache
def _list_settings() -> set[str]:
    fields = (pair for record in records_within(AnySystemSettings) for pair in record.model_fields.items())
    return {name for name, field in fields if typing.get_origin(field.annotation) is tuple}


def _with_choices(value: Any, keys: Location, chosen: dict[Location, Any]) -> Any:
    """A copy of the settings at `keys`, with the chosen value in the place of each swept list."""
    if isinstance(value, dict):
        return {key: _with_choices(inner, (*keys, key), chosen) for key, inner in value.items()}
    return chosen.get(keys, value)


def _label(value: Any) -> str:
    if isinstance(value, dict | list):
        return "-".join(map(_label, value.values() if isinstance(value, dict) else value))
    return str(value)
