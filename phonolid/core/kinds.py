"""Families of interchangeable records, such as the frame sources, whose members are told apart by `kind`."""

import importlib
import typing
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, cast

from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from phonolid.core.closure import closure
from phonolid.core.records import Record
from phonolid.errors import PhonolidError

# The type of pydantic's error for a kind that no table lists.
UNKNOWN_KIND = "unknown_kind"


class Kind(Record):
    """A member of a family. Each subclass narrows `kind` to the name or names that choose it."""

    kind: str

    @classmethod
    def names(cls) -> tuple[str, ...]:
        """The values of `kind` that choose this class."""
        return typing.get_args(cls.model_fields["kind"].annotation)


class Family:
    """A table of kinds and the modules that define them. A module is imported only when its kind is met.

    `Annotated[Base, family]` is the type of a field that takes any kind's subclass of `Base`. So one table serves
    for settings and for fitted parts. Where a kind has two modules, the fitted part is in the first.
    """

    def __init__(self, modules: Mapping[str, str | tuple[str, str]]) -> None:
        self._modules = {kind: (names,) if isinstance(names, str) else names for kind, names in modules.items()}

    def members(self, base: type[Kind]) -> list[type[Kind]]:
        """The subclasses of `base` for all kinds that have one."""
        found = (self._find(kind, base) for kind in self._modules)
        return list(dict.fromkeys(filter(None, found)))

    def _find(self, kind: str, base: type[Kind]) -> type[Kind] | None:
        """The subclass of `base` that the kind's modules define for it, if there is one."""
        for name in self._modules.get(kind, ()):
            if not find_spec(name):
                raise PhonolidError(f"A kinds.py lists the kind {kind!r} under {name}, but there is no such module.")
            for value in vars(importlib.import_module(name)).values():
                if isinstance(value, type) and base in value.__mro__ and value.__module__ == name:
                    member = cast(type[Kind], value)
                    if kind in member.names():
                        return member
        return None

    def __get_pydantic_core_schema__(self, base: type[Kind], _: Any) -> CoreSchema:
        def validate(value: Any, info: core_schema.ValidationInfo) -> Kind:
            if isinstance(value, base):
                return value
            if not isinstance(value, dict):
                raise ValueError("expected a kind, or settings")
            if member := self._find(str(value.get("kind")), base):
                return member.model_validate(value, context=info.context)
            known = ", ".join(repr(name) for member in self.members(base) for name in member.names())
            message = f"the kind {value.get('kind')!r} is not one of {known}"
            raise PydanticCustomError(UNKNOWN_KIND, "{message}", {"message": message})

        return core_schema.with_info_plain_validator_function(validate)


def records_in(annotation: Any) -> list[type[Record]]:
    """The record classes that a value of this type can be, or be a collection of."""
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return [annotation]
    arguments = typing.get_args(annotation)
    for argument in arguments:
        if isinstance(argument, Family):
            return list(argument.members(arguments[0]))
    return [record for argument in arguments for record in records_in(argument)]


def records_within(annotation: Any) -> list[type[Record]]:
    """The record classes of `records_in`, and those in their fields at any depth."""

    def in_fields(record: type[Record]) -> list[type[Record]]:
        return [inner for field in record.model_fields.values() for inner in records_in(field.rebuild_annotation())]

    return closure(records_in(annotation), in_fields)
