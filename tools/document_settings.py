"""Writes the reference part of docs/configuration.md from the schema."""

import json
import sys
import typing
from collections.abc import Iterator
from pathlib import Path

from pydantic.fields import FieldInfo

from phonolid.config.schema import Config
from phonolid.core.kinds import records_in
from phonolid.core.records import Record

PAGE = Path(__file__).parents[1] / "docs/configuration.md"
_HEADING = "## Reference\n"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = getattr(field.default, "kind", "") if isinstance(field.default, Record) else field.default
    return "" if value in (None, "", (), {}) else "`" + json.dumps(value).replace('"', "") + "`"


def _section(record: type[Record], places: list[str]) -> Iterator[str]:
    """The lines of a record's table. `places` are the settings that take such a record."""
    kind = record.model_fields.get("kind")
    kinds = " or ".join(f"`{name}`" for name in typing.get_args(kind.annotation)) if kind else ""
    yield f"### {', '.join(f'`{place}`' for place in places)}" + (f" of kind {kinds}" if kinds else "") + "\n"
    fields = {name: field for name, field in record.model_fields.items() if name != "kind"}
    yield "| Setting | Default | Meaning |\n|---|---|---|" if fields else "It has no settings."
    for name, field in fields.items():
        if not field.description and not records_in(field.rebuild_annotation()):
            sys.exit(f"{record.__name__}.{name} needs a `description`.")
        choices = typing.get_args(field.annotation) if typing.get_origin(field.annotation) is typing.Literal else ()
        listed = f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        yield f"| `{name}` | {_default(field)} | {field.description or 'See its own table.'}{listed} |"
    yield ""


def page() -> str:
    """The text of the page, with its reference part written afresh."""
    places: dict[type[Record], list[str]] = {}

    def visit(record: type[Record]) -> None:
        for name, field in record.model_fields.items():
            for inner in records_in(field.rebuild_annotation()):
                if name not in places.setdefault(inner, []):
                    places[inner].append(name)
                    visit(inner)

    visit(Config)
    ordered = sorted(places, key=lambda record: places[record][0] not in Config.model_fields)
    reference = "\n".join(line for record in ordered for line in _section(record, places[record]))
    return f"{PAGE.read_text(encoding='utf-8').partition(_HEADING)[0]}{_HEADING}\n{reference}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
