"""The card's switch for intervals that hold for all terms at once."""

import pickle

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.card.still import still_of
from harness.cards import agrees, row, settled, span_agrees

RNG = np.random.default_rng(1)
METRICS = pd.DataFrame(RNG.normal(size=(80, 70)) + RNG.normal(size=(80, 1))).add_prefix("m")


@pytest.mark.parametrize("count", [5, 70])
def test_one_frame_has_the_simultaneous_intervals_of_every_level(count):
    columns = list(METRICS)[:count]
    card = bw.explore(METRICS, columns=columns, B=1_000, seed=1, term="m2", null=0.25)
    card.adjust = "simultaneous"
    frame, expected = settled(card), bw.bootstrap(METRICS, columns=columns, B=1_000, seed=1)
    for level in (0.8, 0.95):
        place = frame["levels"].index(level)
        for method in ("auto", "percentile"):
            low, high = expected.interval(method, level, adjust="simultaneous")
            assert span_agrees(row(frame, method)["spans"]["text"][place], (low.m2, high.m2))
        low, high = expected.interval(level=level, adjust="simultaneous")
        for spans, *ends in zip(frame["forest"]["tables"]["auto"], low, high, strict=False):
            assert span_agrees(spans["text"][place], ends)
    p = expected.test(0.25, adjust="simultaneous").pvalue.m2
    assert agrees(row(frame, "auto")["p"].split()[-1], p)
    card.adjust = None
    text = row(settled(card), "auto")["spans"]["text"][place]
    assert span_agrees(text, tuple(expected["m2"].interval()))


def test_the_result_the_code_the_still_and_the_export_follow_the_switch(tmp_path):
    options = {"columns": ["m0", "m1", "m2"], "B": 1_000, "seed": 1}
    card = bw.explore(METRICS, adjust="simultaneous", show=["code", "forest"], **options)
    plain, frame = bw.bootstrap(METRICS, **options), settled(card)
    again = eval(frame["code"], {"bw": bw, "METRICS": METRICS})
    for result in (card.result, again.result, pickle.loads(pickle.dumps(card.result))):
        pd.testing.assert_frame_equal(result.summary(), plain.summary(adjust="simultaneous"))
        assert np.allclose(result.interval(adjust="pointwise").low, plain.interval().low)
        assert "95% simultaneous interval" in repr(result)
    assert card.result.explore().adjust == "simultaneous"
    assert "95% simultaneous" in still_of(frame).text()
    for saved in (card, card.result):
        assert "95% simultaneous interval" in saved.save(tmp_path / "a.html").read_text("utf-8")


def test_an_unknown_adjustment_changes_nothing():
    card = bw.explore(METRICS, columns=["m0", "m1"], B=100)
    with pytest.raises(ValueError, match="simultaneous"):
        card.adjust = "holm"
    assert card.adjust is None
