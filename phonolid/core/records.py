"""The base of all settings and fitted parts, and the field types that they share."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationInfo,
)

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Record(BaseModel):
    """The base of settings and fitted parts. It is checked, immutable and closed: a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    # For settings that exclude one another: which ones each drops from the layers beneath it.
    displaces: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __getstate__(self) -> dict[Any, Any]:
        """The state to pickle: the fields alone, as what is cached may be an encoder's session, which cannot be."""
        fields = {name: self.__dict__[name] for name in type(self).model_fields}
        return super().__getstate__() | {"__dict__": fields}

    def part[R: Record](self, base: type[R]) -> R:
        """A record of the class `base`, with this one's values for its fields. It keeps its own `kind`."""
        return base(**{name: getattr(self, name) for name in base.model_fields if name != "kind"})

    def replaced(self, **changes: Any) -> Self:
        """A checked copy with these fields changed, and with nothing cached."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


def _fetch_array(value: Any, info: ValidationInfo) -> NDArray[Any]:
    archive: Any = info.context
    return archive[value] if isinstance(value, str) else np.asarray(value)


# In JSON, an array is the name under which it lies in the archive beside it.
Array = Annotated[NDArray[Any], PlainValidator(_fetch_array)]


@dataclass(frozen=True)
class DefaultKind:
    """A validator that lets settings be written as `best`, as `{kind: best, ...}`, or with no kind at all."""

    kind: str

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            return {"kind": value}
        return {"kind": self.kind, **value} if isinstance(value, dict) else value


def default_kind(kind: str) -> BeforeValidator:
    """The annotation that applies `DefaultKind` to a field."""
    return BeforeValidator(DefaultKind(kind))


# Lets one value stand for a list of one.
one_or_more = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Names = Annotated[tuple[str, ...], one_or_more]
