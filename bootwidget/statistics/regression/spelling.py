"""What the text of a formula says, as far as that can be told without evaluating it."""

import re
from collections.abc import Collection

_NAME = r"\s*[A-Za-z_][A-Za-z0-9_]*\s*"
_QUOTED = r"""`.*?`|".*?"|'.*?'"""


def mentions(formula: str) -> set[str]:
    """Whatever in the formula could be the name of a column.

    formulaic's own list cuts "Sepal.Length" at the dot, and leaves out a column that shares its
    name with one of its transforms, such as "scale" or "lag".
    """
    quoted = re.findall(r"""`(.*?)`|\bQ\(["'](.*?)["']\)""", formula)
    bare = re.sub(_QUOTED, " ", formula)
    words = re.findall(r"(?<![\w.])[^\W\d][\w.]*(?![\w.(])", bare)
    return {*words, *("".join(groups) for groups in quoted)}


def columns_in(part: str, names: Collection[str]) -> set[str]:
    """The `names` that a part of a formula mentions, or calls a method of, as in x.clip(0, 1)."""
    called = {name for name in names if calls_method(part, name)}
    return called | mentions(part).intersection(names)


def sides(formula: str) -> tuple[str, str]:
    """The response and the predictors. A tilde within brackets is a negation."""
    for tilde in re.finditer("~", formula):
        left = formula[: tilde.start()]
        code = re.sub(_QUOTED, "", left)
        if sum(map(code.count, "({")) == sum(map(code.count, ")}")):
            return left.strip(), formula[tilde.end() :]
    return formula.strip(), ""


def _spelled(name: object) -> str:
    return rf"(?<![\w.])`?{re.escape(str(name))}`?(?!\w)"


def calls_method(formula: str, name: object) -> bool:
    return bool(re.search(rf"{_spelled(name)}\.[\w.]+[(\[]", formula))


def applies_logic(formula: str, name: object) -> bool:
    """Whether the column is an operand of &, | or ~."""
    word = _spelled(name)
    return any(re.search(rf"[&|~]\s*{word}|{word}\s*[&|]", side) for side in sides(formula))


def marks_categorical(formula: str, name: object) -> bool:
    return bool(re.search(rf"\bC\(\s*`?{re.escape(str(name))}`?\s*[,)]", formula))


def plain_names(formula: str) -> list[str]:
    """The response and the predictors of "y ~ a + b". Any other form of formula has none."""
    if not re.fullmatch(rf"{_NAME}~{_NAME}(\+{_NAME})*", formula):
        return []
    names = re.findall(r"\w+", formula)
    return names if len({*names, "Intercept"}) > len(names) else []
