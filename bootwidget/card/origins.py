"""How the arguments of `explore` were written, so that the line of code can repeat them."""

import ast
import inspect
import linecache
import weakref
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from types import FrameType

from IPython.core.getipython import get_ipython

_LONGEST_EXPRESSION = 160
_POSITIONAL = ("data", "statistic")


class Origins:
    """For each argument, an expression that gives the same value in the user's notebook.

    An expression is used only while each variable in it still holds the object that it held at
    the call. Otherwise the text is a placeholder such as `<data>`, which is a syntax error.
    """

    def __init__(self) -> None:
        self._expressions: dict[str, tuple[str, dict[str, Callable[[], object]]]] = {}
        self._namespace: Mapping[str, object] = {}

    @classmethod
    def of_call(cls, frame: FrameType, values: Mapping[str, object], name: str | None) -> "Origins":
        """From the call that `frame` is making. The user's `name` for the data is trusted."""
        scope = ChainMap(frame.f_locals, frame.f_globals)
        origins = cls.of_text(_written(frame, scope), values, scope, frame.f_globals)
        if name:
            origins._expressions["data"] = name, {}
        return origins

    @classmethod
    def of_text(
        cls,
        written: Mapping[str, str],
        values: Mapping[str, object],
        scope: Mapping[str, object],
        outermost: Mapping[str, object],
    ) -> "Origins":
        """The `written` expressions gave these `values` in `scope`."""
        origins, shell = cls(), get_ipython()
        origins._namespace = namespace = shell.user_ns if shell else outermost
        variables = {id(each): name for name, each in list(namespace.items()) if name[:1] != "_"}
        for argument, value in values.items():
            text = written.get(argument)
            if text and (used := _variables_in(text, scope, namespace)) is not None:
                origins._expressions[argument] = text, {n: _reference(scope[n]) for n in used}
            elif value is not None and (name := variables.get(id(value))):
                origins._expressions[argument] = name, {name: _reference(value)}
        return origins

    def __getitem__(self, argument: str) -> str:
        if argument in self._expressions:
            text, used = self._expressions[argument]
            if all(self._namespace.get(name, self) is held() for name, held in used.items()):
                return text
        return f"<{argument}>"


def _reference(value: object) -> Callable[[], object]:
    """Weak where the type allows it, so that a card does not keep a deleted table in memory."""
    try:
        return weakref.ref(value)
    except TypeError:
        return lambda: value


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run when an expression does. A lambda's body does not."""
    yield node
    for child in () if isinstance(node, ast.Lambda) else ast.iter_child_nodes(node):
        yield from _evaluated(child)


def _variables_in(
    text: str, scope: Mapping[str, object], namespace: Mapping[str, object]
) -> set[str] | None:
    """None if the expression might give something else when it is run in a cell."""
    tree = ast.parse(text, mode="eval")
    # A call may be random, as df.sample(50) is.
    if len(text) > _LONGEST_EXPRESSION or any(isinstance(n, ast.Call) for n in _evaluated(tree)):
        return None
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names -= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)} - {
        node.id for node in _evaluated(tree) if isinstance(node, ast.Name)
    }
    used = {name for name in names if name in scope}
    return used if all(n in namespace and namespace[n] is scope[n] for n in used) else None


def _call_in_progress(frame: FrameType) -> ast.expr | None:
    """None if the frame's source is not at hand."""
    place = inspect.getframeinfo(frame, context=0).positions
    if place is None or place.lineno is None or place.col_offset is None:
        return None
    lines = linecache.getlines(frame.f_code.co_filename)[place.lineno - 1 : place.end_lineno]
    if not lines:
        return None
    # Columns count UTF-8 bytes.
    source = b"".join(map(str.encode, lines[:-1])) + lines[-1].encode()[: place.end_col_offset]
    try:
        return ast.parse(b"(" + source[place.col_offset :] + b")", mode="eval").body
    except (SyntaxError, ValueError):
        return None


def _written(frame: FrameType, scope: Mapping[str, object]) -> dict[str, str]:
    """The source of each argument, if the frame calls `explore` itself and not a wrapper."""
    match call := _call_in_progress(frame):
        case ast.Call(func=ast.Attribute(ast.Attribute(data, "boot"), "explore")):
            positional = [data, *call.args]
        case ast.Call(func=ast.Attribute(ast.Name(module), "explore")) if (
            getattr(scope.get(module), "__name__", None) == "bootwidget"
        ):
            positional = call.args
        case _:
            return {}
    if any(isinstance(node, ast.Starred) for node in positional):
        return {}
    nodes = dict(zip(_POSITIONAL, positional, strict=False))
    nodes |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    return {argument: ast.unparse(node) for argument, node in nodes.items()}
