"""Bands of rows that each stand for several, as with `counts`."""

from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.engine.one_pass.bands import Band, Totals, summarize

_DOMINANT = 0.01
"""Rows with this share of a stratum would make its sum lumpy, so each gets an exact binomial."""


def with_copies(
    totals: Totals, bands: list[Band], units: slice, copies: Floats, directions: Floats
) -> list[Band]:
    """Each binary digit of the copies makes a band, whose members all stand for as many."""
    found, whole = [], round(copies[units].sum())
    for members in (band.members for band in bands if band.members is not None):
        own = copies[members].astype(np.int64)
        for place in np.flatnonzero(own >= _DOMINANT * whole):
            alone = summarize(totals, members[[place]], directions)
            found.append(replace(alone, size=int(own[place]), members=None))
            own[place] = 0
        for digit in range(int(own.max()).bit_length()):
            if len(having := members[own >> digit & 1 == 1]):
                band = summarize(totals, having, directions)
                found.append(replace(band, size=band.size << digit))
    rest = whole - sum(band.size for band in found)
    return found + [replace(band, size=rest) for band in bands if band.members is None and rest]
