"""What `%load_ext bootwidget` adds: the `%bootstrap` magic and the pandas accessor `.boot`."""

import ast
import re
import warnings
from types import MethodType
from typing import Any

import pandas as pd
from IPython.core.error import UsageError
from IPython.core.magic import needs_local_scope, no_var_expand

from bootwidget.api import bootstrap, explore
from bootwidget.data.sample import ROLES
from bootwidget.statistics import STATISTICS

_USAGE = "Write %bootstrap DATA [STATISTIC] [--OPTION VALUE ...]. For examples run %bootstrap?"
_OPTION = re.compile(r"--([A-Za-z]\w*)=?")
_PIECE = re.compile(rf"{_OPTION.pattern}|\S+")
_OPERATOR_NEXT = re.compile(r"\s+[-+*/%@&|^<>=!]+\s")
# After these, a bare word is a name even if a variable is called the same.
_TAKE_NAMES = {*ROLES, "columns", "baseline", "contrast", "scheme", "method", "missing"}
_TAKE_NAMES |= {"show", "tab", "adjust", "name"}


def register(ipython: Any) -> None:
    """Add both."""

    class Boot:
        """The bootstrap of this Series or DataFrame.

        `df.tip.boot.explore("median")` is `bw.explore(df.tip, "median")`, the live card.
        `df.boot.bootstrap("tip ~ total_bill")` is `bw.bootstrap(df, "tip ~ total_bill")`.
        """

        def __init__(self, data: object) -> None:
            self.explore = MethodType(explore, data)
            self.bootstrap = MethodType(bootstrap, data)

    with warnings.catch_warnings():
        # pandas warns when %reload_ext replaces the accessor.
        warnings.filterwarnings("ignore", "registration of accessor")
        pd.api.extensions.register_series_accessor("boot")(Boot)
        pd.api.extensions.register_dataframe_accessor("boot")(Boot)

    def magic(line: str, local_ns: dict[str, Any]) -> Any:
        """Show the live card: `bw.explore` in short.

        %bootstrap DATA [STATISTIC] [--OPTION VALUE ...]

        DATA is a Python expression. STATISTIC is a name, a quoted formula or an expression.
        The options are the keyword arguments of `bw.explore`::

            %bootstrap df.tip median --level 0.9
            %bootstrap df.tip / df.total_bill bw.quantile(0.9) --B 2000 --seed 1
            %bootstrap df ratio --columns tip total_bill --compare smoker --contrast lift
            w = %bootstrap df "tip ~ total_bill + day" --scheme wild

        Columns, terms, tabs and methods need no quotes unless they hold spaces or signs. To take
        one from a variable, put the variable in parentheses: `--by (column)`.
        """
        from bootwidget.card.origins import Origins

        variables, words = ipython.user_global_ns | local_ns, _read(line)
        arguments = {name: _value(name, own, variables) for name, own in words.items()}
        if "name" not in arguments:
            written = {name: own[0] for name, own in words.items() if len(own) == 1}
            written = {name: text for name, text in written.items() if _is_expression(text)}
            arguments["name"] = Origins.of_text(written, arguments, variables, variables)
        return explore(**arguments)

    ipython.register_magic_function(no_var_expand(needs_local_scope(magic)), magic_name="bootstrap")


def _read(line: str) -> dict[str, list[str]]:
    """The words of each argument."""
    positional: list[str] = []
    options: dict[str, list[str]] = {}
    current = positional
    for word in _words(line):
        if option := _OPTION.fullmatch(word):
            current = options[option[1]] = []
        else:
            current.append(word)
    if len(positional) > 2:
        raise UsageError(
            f"Did not expect {positional[2]!r} after the data and the statistic. "
            f"A formula needs quotes. {_USAGE}"
        )
    for name, word in zip(("data", "statistic"), positional, strict=False):
        if name in options:
            raise UsageError(f"The {name} is given twice: as {word} and by --{name}.")
        options[name] = [word]
    return options


def _is_text(option: str, word: str, variables: dict[str, Any]) -> bool:
    """Whether a word with no quotes stands for itself, and is not to be evaluated."""
    if option == "statistic":
        return word in STATISTICS or (word.isidentifier() and word not in variables)
    if option == "versus":  # a second sample, or the column to pair with
        return word.isidentifier() and word not in variables
    if option == "term":  # such as smoker[T.Yes]
        return word[0].isidentifier()
    named = option in _TAKE_NAMES and all(map(str.isidentifier, word.split(",")))
    return named or (word == "auto" and option != "data")


def _value(option: str, words: list[str], variables: dict[str, Any]) -> Any:
    values: list[Any] = []
    for word in (word.removesuffix(",") for word in words):
        if _is_text(option, word, variables):
            values += word.split(",") if option in _TAKE_NAMES else [word]
        else:
            values.append(eval(word, variables))
    if not values:
        raise UsageError(f"--{option} needs a value. {_USAGE}")
    return values[0] if len(values) == 1 else values


def _words(line: str) -> list[str]:
    """Split at the spaces that lie outside an expression, so that `df[df.x > 0]` is one word."""
    words: list[str] = []
    start = None
    for piece in _PIECE.finditer(line):
        start = piece.start() if start is None else start
        word = line[start : piece.end()]
        if word.startswith("#"):
            return words
        whole = _is_expression(word) and not _OPERATOR_NEXT.match(line, piece.end())
        if whole or _OPTION.fullmatch(word):
            words.append(word)
            start = None
    if start is not None:
        raise UsageError(f"{line[start:]!r} is not a Python expression. {_USAGE}")
    return words


def _is_expression(text: str) -> bool:
    try:
        ast.parse(text, mode="eval")
    except SyntaxError:
        return False
    return True
