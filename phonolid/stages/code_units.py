"""A Python file as the units that a digest is made of, without all that cannot change a result."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from phonolid.errors import PhonolidError
from phonolid.storage import read_text

# Calls that only say something, or stop the job with a message.
_MESSAGE_CALL = re.compile(r"(log|logging|warnings)\.\w+|(\w+\.)?warn|raise_faults|(\w+\.)?(faults|warnings)\.append")
_MESSAGE_VARIABLE = re.compile(r"(\w+\.)?(faults|warnings)")
_HELP_KEYWORDS = ("description", "help")
# A method under any other decorator, such as a validator's, may be called without being named.
_PLAIN_DECORATORS = {"property", "cached_property", "classmethod", "staticmethod", "abstractmethod", "contextmanager"}

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Unit(NamedTuple):
    """A statement, function, class or method. It counts once all its `names` are in use, and then uses `mentions`."""

    names: frozenset[str]
    text: str
    mentions: frozenset[str]


class Import(NamedTuple):
    """`bound` is the name that it gives to `member` of `module`, or to the module itself if there is no member."""

    bound: str
    module: str
    member: str


class Parsed(NamedTuple):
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
    if isinstance(statement, _Function):
        yield _unit(statement, statement.name)
    elif isinstance(statement, ast.ClassDef):
        methods = [node for node in statement.body if isinstance(node, _Function) and _runs_only_if_named(node)]
        statement.body = [node for node in statement.body if node not in methods]
        yield _unit(statement, statement.name)
        yield from (_unit(method, statement.name, method.name) for method in methods)
    else:
        yield _unit(statement)


def _runs_only_if_named(method: _Function) -> bool:
    is_special = method.name.startswith(("__", "model_", "visit_"))
    return not is_special and {ast.unparse(decorator) for decorator in method.decorator_list} <= _PLAIN_DECORATORS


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

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        is_message = all(_MESSAGE_VARIABLE.fullmatch(ast.unparse(target)) for target in node.targets)
        return None if is_message else self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | None:
        return None if _MESSAGE_VARIABLE.fullmatch(ast.unparse(node.target)) else self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        return None if node.arg in _HELP_KEYWORDS and isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def _is_message(node: ast.expr) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if ast.unparse(node.func) == "print":
        return all(ast.unparse(keyword.value) == "sys.stderr" for keyword in node.keywords if keyword.arg == "file")
    return bool(_MESSAGE_CALL.fullmatch(ast.unparse(node.func)))
