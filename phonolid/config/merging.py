"""Laying one layer of settings over another."""

import typing
from typing import Any

from pydantic import BeforeValidator

from phonolid.core.kinds import records_in
from phonolid.core.records import DefaultKind, Record
from phonolid.core.text import user_path

REPLACE = "replace"


def merged(base: Any, layer: Any, annotation: Any) -> Any:
    """`layer` laid over `base`. `annotation` is the type that the result is meant for.

    Maps merge key by key, and None takes a key out. Nothing is kept of a map of another kind, or under one that says
    `replace: true`. Nor is a setting that the layer gives an alternative to.
    """
    if isinstance(layer, str) and layer.startswith("~/"):
        return str(user_path(layer))
    if not isinstance(layer, dict):
        return layer
    if isinstance(base, str):
        base = {"kind": base}
    elif not isinstance(base, dict):
        base = {}
    base_kind = base.get("kind", _default_kind(annotation))
    kind = layer.get("kind") or base_kind
    if not _is_map_of_names(annotation) and str(layer.get(REPLACE)).lower() == "true":
        layer = {key: value for key, value in layer.items() if key != REPLACE}
        base = {}
        kind = layer.get("kind") or _default_kind(annotation)
    record = _record(annotation, kind)
    displaces = record.displaces if record else {}
    displaced = {name for key, value in layer.items() if value is not None for name in displaces.get(key, ())}
    result = {key: value for key, value in base.items() if kind == base_kind and key not in displaced}
    for key, value in layer.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value, _type_of(key, annotation, record))
    return result


def _is_map_of_names(annotation: Any) -> bool:
    return typing.get_origin(annotation) is dict


def _default_kind(annotation: Any) -> str | None:
    if isinstance(annotation, BeforeValidator):
        return annotation.func.kind if isinstance(annotation.func, DefaultKind) else None
    if _is_map_of_names(annotation):
        return None
    return next(filter(None, map(_default_kind, typing.get_args(annotation))), None)


def _record(annotation: Any, kind: Any) -> type[Record] | None:
    """The record that settings of this kind are checked against, unless they are a map of names."""
    records = [] if _is_map_of_names(annotation) else records_in(annotation)
    with_kinds = (record for record in records if "kind" in record.model_fields)
    of_kind = (record for record in with_kinds if kind in typing.get_args(record.model_fields["kind"].annotation))
    return next(of_kind, records[0] if records else None)


def _type_of(key: str, annotation: Any, record: type[Record] | None) -> Any:
    if _is_map_of_names(annotation):
        return typing.get_args(annotation)[1]
    return record.model_fields[key].rebuild_annotation() if record and key in record.model_fields else Any
