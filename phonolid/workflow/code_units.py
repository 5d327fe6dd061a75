"""A Python file as the units that a digest is made of, without all that cannot change a result."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from phonolid.core.files import read_text
from phonolid.errors import PhonolidError

# Calls that only say something, or stop the job with a message.
_MESSAGE_CALL = re.compile(r"(log|logging|warnings)\.\w+|(\w+\.)?warn|raise_faults|(\w+\.)?(faults|warnings)\.append")
_MESSAGE_NAME = re.compile(r"(\w+\.)?(faults|warnings?|message)")
_HELP_KEYWORDS = ("description", "help")
# Under any other decorator, such as a validator's or numba's `overload`, code may run without being named.
_PLAIN_DECORATORS = {
    "abstractmethod", "cache", "cached_property", "classmethod", "contextmanager", "dataclass", "kernel", "lru_cache",
    "property", "staticmethod",
}  # fmt: skip

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Unit(NamedTuple):
    """A statement, function, class or method. It counts once all its `names` are in use, and then uses `mentions`."""

    names: frozenset[str]
    text: str
    mentions: frozenset[str]


class Import(NamedTuple):
    """One imported name, `bound` to `member` of `module`, or to the module itself if there is no member."""

    bound: str
    module: str
    member: str


class Parsed(NamedTuple):
    """A file's units, its imports, and the names of its classes."""

    units: list[Unit]
    imports: list[Import]
    classes: list[str]


@cache
def parse(source: Path) -> Parsed:
    try:
        tree = ast.parse(read_text(source), source)
    except SyntaxError as error:
        raise PhonolidError(f"{source}:{error.lineno}: {error.msg}") from None
    imports = list(_imports(tree))
    body = _WithoutWords().visit(tree).body
    units = [unit for statement in body for unit in _units(statement)]
    return Parsed(units, imports, [statement.name for statement in body if isinstance(statement, ast.ClassDef)])


def _imports(tree: ast.Module) -> Iterator[Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (Import(alias.asname or alias.name.partition(".")[0], alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (Import(alias.asname or alias.name, node.module, alias.name) for alias in node.names)


def _units(statement: ast.stmt) -> Iterator[Unit]:
    """The units of a top-level statement. A method that runs only if named is a unit apart from its class."""
    if not isinstance(statement, _Function | ast.ClassDef):
        yield _unit(statement)
        return
    if isinstance(statement, ast.ClassDef):
        methods = [node for node in statement.body if isinstance(node, _Function) and _runs_only_if_named(node)]
        statement.body = [node for node in statement.body if node not in methods]
        yield from (_unit(method, statement.name, method.name) for method in methods)
    unit = _unit(statement, statement.name)
    yield unit if _runs_only_if_named(statement) else unit._replace(names=frozenset())


def _runs_only_if_named(definition: _Function | ast.ClassDef) -> bool:
    decorators = {ast.unparse(decorator).partition("(")[0] for decorator in definition.decorator_list}
    return decorators <= _PLAIN_DECORATORS and not definition.name.startswith(("__", "model_"))


def _unit(node: ast.stmt, *names: str) -> Unit:
    mentions = set()
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name):
            mentions.add(inner.id)
        elif isinstance(inner, ast.Attribute):
            mentions.add(inner.attr)
        elif isinstance(inner, ast.Constant) and isinstance(inner.value, str):
            # As in `getattr`, or a type named before it is defined.
            mentions.add(inner.value)
    return Unit(frozenset(names), f"{'.'.join(names)}: {ast.unparse(node)}", frozenset(mentions))


class _WithoutWords(ast.NodeTransformer):
    """Takes out docstrings, messages, help texts, imports and the annotations of functions."""

    def visit_Import(self, node: ast.Import) -> None:
        return None

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        return None

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) or _is_message(node.value) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_exception = isinstance(node.func, ast.Name) and node.func.id.endswith(("Error", "Exit"))
        return node.func if is_exception else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        is_message = all(_MESSAGE_NAME.fullmatch(ast.unparse(target)) for target in node.targets)
        return None if is_message else self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | None:
        return None if _MESSAGE_NAME.fullmatch(ast.unparse(node.target)) else self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        return None if node.arg in _HELP_KEYWORDS and isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST | None:
        if _MESSAGE_NAME.fullmatch(node.name):
            return None
        node.returns = None
        return self.generic_visit(node)


def _is_message(node: ast.expr) -> bool:
    """Whether this is a call that only says something. Printing to a file is output, and no message."""
    if not isinstance(node, ast.Call):
        return False
    if ast.unparse(node.func) == "print":
        return all(ast.unparse(keyword.value) == "sys.stderr" for keyword in node.keywords if keyword.arg == "file")
    return bool(_MESSAGE_CALL.fullmatch(ast.unparse(node.func)))
