import inspect

import numpy as np
import plotly.data
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import bootwidget as bw

TIPS = plotly.data.tips()
RUN = {"B": 200, "seed": 1}

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


@pytest.fixture(scope="module")
def shell():
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_line_magic("load_ext", "bootwidget")
    # `median` and `day` are also the names of a statistic and of a column.
    shell.push({"df": TIPS, "bw": bw, "np": np, "median": 3, "day": "smoker", "spread": np.std})
    return shell


def run(shell, line):
    shell.ex(shell.transform_cell(f"w = %bootstrap {line}"))
    card = shell.user_ns.pop("w")
    result = card.result
    card.close()
    return result


@pytest.mark.parametrize(
    ("line", "arguments", "options"),
    [
        ("df.tip", [TIPS.tip], {}),
        ("df.tip median --level 0.9", [TIPS.tip, "median"], {"level": 0.9}),
        ("df.tip max --n=50 --method=basic", [TIPS.tip, "max"], {"n": 50, "method": "basic"}),
        ("df.tip spread", [TIPS.tip, np.std], {}),
        ("df.tip lambda x: x.mean() - 1", [TIPS.tip, lambda x: x.mean() - 1], {}),
        ('df[df.day == "Sun"].tip sd', [TIPS[TIPS.day == "Sun"].tip, "sd"], {}),
        ("df.tip / df['size'] bw.quantile(0.9)", [TIPS.tip / TIPS["size"], bw.quantile(0.9)], {}),
        ("{'x': [1, 2, 4, 8]}", [{"x": [1, 2, 4, 8]}], {}),
        ('df "tip ~ size" --scheme wild', [TIPS, "tip ~ size"], {"scheme": "wild"}),
        ("df.tip --scheme bw.blocks(5)", [TIPS.tip], {"scheme": bw.blocks(5)}),
        ("df.tip --versus df.total_bill", [TIPS.tip], {"versus": TIPS.total_bill}),
        ("df --columns tip --versus size", [TIPS], {"columns": "tip", "versus": "size"}),
        (
            "df --columns tip --by day --adjust simultaneous",
            [TIPS],
            {"columns": "tip", "by": "day"},
        ),
        ("df --columns tip --by day", [TIPS], {"columns": "tip", "by": "day"}),
        ("df --columns tip --by (day)", [TIPS], {"columns": "tip", "by": "smoker"}),
        ("df ratio --columns tip size", [TIPS, "ratio"], {"columns": ["tip", "size"]}),
        ("df ratio --columns tip,size", [TIPS, "ratio"], {"columns": ["tip", "size"]}),
        ('df ratio --columns "tip", "size"', [TIPS, "ratio"], {"columns": ["tip", "size"]}),
    ],
)
def test_the_magic_is_explore_in_short(shell, line, arguments, options):
    result = run(shell, f"{line} --B 200 --seed 1  # a comment")
    expected = bw.bootstrap(*arguments, **options, **RUN)
    assert (result.level, result.method) == (expected.level, expected.method)
    np.testing.assert_allclose(result.replicates, expected.replicates)


@pytest.mark.parametrize(
    ("line", "error", "advice"),
    [
        ("df tip ~ size", UsageError, "A formula needs quotes"),
        ("df.tip --level", UsageError, "--level needs a value"),
        ("df[df.tip > 1", UsageError, "not a Python expression"),
        ("df.tip medain", ValueError, "Did you mean 'median'"),
        ("df.tip --levle 0.9", TypeError, "Did you mean 'level'"),
        ("df.tip --level 90", ValueError, r"0\.9"),
        ("nothing", NameError, "nothing"),
    ],
)
def test_a_mistake_names_its_fix(shell, line, error, advice):
    with pytest.raises(error, match=advice):
        run(shell, line)


def test_the_magic_sees_a_functions_own_variables(shell):
    shell.ex(shell.transform_cell("def show(own):\n    w = %bootstrap own --B 200\n    return w"))
    card = shell.user_ns["show"]([1, 2, 3, 4, 10])
    assert card.result.estimate == pytest.approx(4)
    card.close()


def test_the_accessor_passes_its_data_first(shell):
    card = TIPS.tip.boot.explore("median", **RUN)
    assert card.result.interval() == bw.bootstrap(TIPS.tip, "median", **RUN).interval()
    card.close()
    fit = TIPS.boot.bootstrap("tip ~ total_bill", **RUN)
    assert fit.summary().equals(bw.bootstrap(TIPS, "tip ~ total_bill", **RUN).summary())


def test_each_has_help(shell):
    assert "%bootstrap df.tip median" in shell.object_inspect_text("%bootstrap")
    assert "df.tip.boot.explore" in shell.object_inspect_text("df.boot")
    assert TIPS.boot.bootstrap.__doc__ == bw.bootstrap.__doc__
    assert next(iter(inspect.signature(TIPS.boot.explore).parameters)) == "statistic"


def test_reloading_is_quiet(shell, recwarn):
    shell.run_line_magic("reload_ext", "bootwidget")
    assert not recwarn.list
    assert run(shell, "df.tip --B 200").n == len(TIPS)
