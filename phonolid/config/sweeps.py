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
        return any(values[setting][:1].isdigit() for values in self.variants.values())


def expand_sweeps(layers: Layers) -> dict[str, Sweep]:
    """Put its variants in the place of each swept system."""
    systems, sweeps = layers.values.get("systems"), {}
    for name, system in list(systems.items()) if isinstance(systems, dict) else ():
        if not isinstance(system, dict) or not (lists := dict(_lists(system, ()))):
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
            systems[variant] = _with(system, (), dict(zip(lists, values, strict=True)))
            layers.derive(("systems", variant), ("systems", name))
        del systems[name]
        sweeps[name] = Sweep(settings=tuple(".".join(map(str, keys)) for keys in lists), variants=variants)
    return sweeps


def _lists(value: Any, keys: Location) -> Iterator[tuple[Location, list[Any]]]:
    """A setting that takes a list anyway is swept by a list of lists."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists(inner, (*keys, key))
    elif isinstance(value, list) and (keys[-1] not in _list_settings() or any(isinstance(v, list) for v in value)):
        yield keys, value


@cache
def _list_settings() -> set[str]:
    fields = (pair for record in records_within(AnySystemSettings) for pair in record.model_fields.items())
    return {name for name, field in fields if typing.get_origin(field.annotation) is tuple}


def _with(value: Any, keys: Location, chosen: dict[Location, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _with(inner, (*keys, key), chosen) for key, inner in value.items()}
    return chosen.get(keys, value)


def _label(value: Any) -> str:
    if isinstance(value, dict | list):
        return "-".join(map(_label, value.values() if isinstance(value, dict) else value))
    return str(value)
