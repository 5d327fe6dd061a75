"""Reading layers of YAML settings, and telling in which file and line a fault lies."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import ErrorDetails

from phonolid.config.merging import merged
from phonolid.core.files import read_text
from phonolid.core.records import Record
from phonolid.errors import PhonolidError

Location = tuple[str | int, ...]

_MOST_VALUES = 100_000


class Layers:
    """The merged `values` of several YAML files and of overrides, and the file and line of each.

    Every value stays text until the schema says otherwise, so `no` and `007` can be languages.
    """

    def __init__(self, files: Sequence[Path], overrides: Mapping[str, Any], schema: type[Record]) -> None:
        self.values: Any = {}
        self._places: dict[Location, str] = {}
        self._origins: dict[Location, Location] = {}
        for path in files:
            try:
                root = yaml.compose(read_text(path), yaml.BaseLoader)
                layer = {} if root is None else self._plain(root, path, ())
            except yaml.YAMLError as error:
                mark = getattr(error, "problem_mark", None)
                problem = getattr(error, "problem", None) or str(error).splitlines()[0]
                raise PhonolidError(f"{path}:{mark.line + 1 if mark else 1}: not valid YAML: {problem}") from None
            except RecursionError:
                raise PhonolidError(f"{path}: an alias stands inside its own anchor") from None
            if not isinstance(layer, dict):
                raise PhonolidError(f"{path}:1: expected settings, such as `experiments:`")
            self.values = merged(self.values, layer, schema)
        self.values = merged(self.values, dict(overrides), schema)

    def _plain(self, node: yaml.Node, path: Path, location: Location) -> Any:
        """A YAML node as texts, lists and maps. The place of each value in it is noted."""
        if len(self._places) > _MOST_VALUES:
            raise PhonolidError(f"{path}: more than {_MOST_VALUES:,} values")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._places[*location, index] = f"{path}:{item.start_mark.line + 1}"
            return [self._plain(item, path, (*location, index)) for index, item in enumerate(node.value)]
        inherited: dict[str, Any] = {}
        explicit: dict[str, Any] = {}
        for key, value in node.value:
            name = str(key.value)
            place = f"{path}:{key.start_mark.line + 1}"
            if name in explicit:
                raise PhonolidError(f"{place}: `{name}` is set twice")
            if name == "<<" and isinstance(value, yaml.MappingNode):
                inherited |= self._plain(value, path, location)
            elif name != "kind" and value.value in ("null", "~") and not value.style:
                explicit[name] = None
            elif value.value != "":
                self._places[*location, name] = place
                explicit[name] = self._plain(value, path, (*location, name))
        return inherited | explicit

    def derive(self, location: Location, origin: Location) -> None:
        """Note that the entry at `location` was made from that at `origin`, where its faults are then reported."""
        self._origins[location] = origin

    def describe(self, location: Location, problem: str) -> str:
        """A problem as a message that begins with the file, line and keys of its setting."""
        location = (*self._origins.get(location[:2], location[:2]), *location[2:])
        keys: Location = ()
        for key in location:
            # Pydantic's locations also name the kinds that it tried, which are no keys.
            if (*keys, key) in self._places:
                keys += (key,)
        if not keys or (problem.startswith("unknown") and keys[-1] != location[-1]):
            return f"--config: {'.'.join(map(str, location))}: {problem}"
        return f"{self._places[keys]}: {'.'.join(map(str, keys))}: {problem}"

    def explain(self, error: ErrorDetails, known_keys: Sequence[str]) -> str:
        """One of pydantic's errors as a message. `known_keys` are those to suggest for an unknown setting."""
        problem = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            problem = f"unknown setting{suggestion(str(error['loc'][-1]), known_keys)}"
        elif error["type"] == "missing":
            problem = f"needs `{error['loc'][-1]}`"
        elif error["type"] == "union_tag_invalid":
            problem = f"the kind {error['ctx']['tag']!r} is not one of {error['ctx']['expected_tags']}"
        return self.describe(error["loc"], problem)


def suggestion(word: str, known: Sequence[str]) -> str:
    """The end of a message that suggests the known name closest to a word, or nothing if none is close."""
    close = difflib.get_close_matches(word.lower(), [name for name in known if name != word], 1)
    return f". Did you mean `{close[0]}`?" if close else ""
