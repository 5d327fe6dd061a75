"""The base of all settings and fitted parts, and the field types that they share."""

import typing
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationInfo,
)

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

R = TypeVar("R", bound="Record")


class Record(BaseModel):
    """Checked, immutable, and closed: a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    # For settings that exclude one another: which ones each drops from the layers beneath it.
    displaces: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __getstate__(self) -> dict[Any, Any]:
        """Without what cached properties hold, such as an encoder's session, which cannot be pickled."""
        fields = {name: self.__dict__[name] for name in type(self).model_fields}
        return super().__getstate__() | {"__dict__": fields}

    def part(self, kind: type[R]) -> R:
        """Just the fields of one of its bases."""
        return kind(**{name: getattr(self, name) for name in kind.model_fields})


def records_in(annotation: Any) -> list[type[Record]]:
    """Those that a type names."""
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return [annotation]
    return [record for argument in typing.get_args(annotation) for record in records_in(argument)]


def records_within(annotation: Any) -> list[type[Record]]:
    """Those that a type names, and those in their fields at any depth."""
    found = records_in(annotation)
    for record in found:
        inner = (own for field in record.model_fields.values() for own in records_in(field.annotation))
        found += [own for own in dict.fromkeys(inner) if own not in found]
    return found


def _stash(array: NDArray[Any], info: SerializationInfo) -> str:
    arrays: Any = info.context
    name = f"a{len(arrays)}"
    arrays[name] = array
    return name


def _fetch(value: Any, info: ValidationInfo) -> NDArray[Any]:
    arrays: Any = info.context
    return arrays[value] if isinstance(value, str) else np.asarray(value)


# In JSON, an array is the name under which it lies in the archive beside it.
Array = Annotated[NDArray[Any], PlainValidator(_fetch), PlainSerializer(_stash, when_used="json")]


@dataclass(frozen=True)
class DefaultKind:
    """Lets settings be written as `best`, as `{kind: best, ...}`, or with no kind at all."""

    kind: str

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            return {"kind": value}
        return {"kind": self.kind, **value} if isinstance(value, dict) else value


def default_kind(kind: str) -> BeforeValidator:
    return BeforeValidator(DefaultKind(kind))


# Lets one value stand for a list of one.
one_or_more = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Names = Annotated[tuple[str, ...], one_or_more]
