"""What the text of a formula says, as far as that can be told without evaluating it."""

import re

_NAME = r"\s*[A-Za-z_][A-Za-z0-9_]*\s*"


def mentions(formula: str) -> set[str]:
    """Whatever in the formula could be the name of a column.

    formulaic's own list cuts "Sepal.Length" at the dot, and leaves out a column that shares its
    name with one of its transforms, such as "scale" or "lag".
    """
    quoted = re.findall(r"""`(.*?)`|\bQ\(["'](.*?)["']\)""", formula)
    bare = re.sub(r"""`.*?`|".*?"|'.*?'""", " ", formula)
    words = re.findall(r"(?<![\w.])[^\W\d][\w.]*(?![\w.(])", bare)
    return {*words, *("".join(groups) for groups in quoted)}


def marks_categorical(formula: str, name: object) -> bool:
    return bool(re.search(rf"\bC\(\s*`?{re.escape(str(name))}`?\s*[,)]", formula))


def plain_names(formula: str) -> list[str]:
    """The response and the predictors of "y ~ a + b". Any other form of formula has none."""
    if not re.fullmatch(rf"{_NAME}~{_NAME}(\+{_NAME})*", formula):
        return []
    names = re.findall(r"\w+", formula)
    return names if len({*names, "Intercept"}) > len(names) else []
