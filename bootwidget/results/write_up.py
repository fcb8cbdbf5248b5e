"""A result in words for a paper: the numbers, and methods that a reader can look up and repeat."""

from collections.abc import Callable, Sequence
from importlib.metadata import version

import numpy as np

from bootwidget.analysis.request import Request
from bootwidget.analysis.wording import sample_text
from bootwidget.basics.arrays import Floats
from bootwidget.basics.wording import counted, listed
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.methods import Method
from bootwidget.intervals.term import Estimand, Term
from bootwidget.plots.digits import Digits, digits_of, p_text, percent
from bootwidget.plots.presentation import heading
from bootwidget.results.readings import Reading
from bootwidget.results.summary import effect_p_values

_OF_SHARES = ("wilson", "agresti_coull", "wald", "effective_wilson")
_SCHEME_SOURCES = {
    "stationary blocks": "Politis and Romano 1994",
    "circular blocks": "Politis and Romano 1992",
    "moving blocks": "Künsch 1989",
    "Bayesian weights": "Rubin 1981",
    "wild weights": "Wu 1986",
    "resampled residuals": "Davison and Hinkley 1997",
    "smoothed draws": "Silverman and Young 1987",
    "pigeonhole draws": "Owen 2007",
}


def _digits(d: Distribution, ends: Floats) -> list[Digits]:
    found: dict[int, Digits] = {}
    with np.errstate(all="ignore"):
        for places, part in d.parts():
            found |= zip(places.tolist(), digits_of(part, ends[places]), strict=True)
    return [found[place] for place in range(len(d))]


def formatted(reading: Reading, spec: str) -> str:
    """Such as "3.00 [2.83, 3.19]", on a line for each term. Times keep their own units."""
    d, ends = reading.limits.distribution, reading.endpoints

    def speller(term: Term, digits: Digits) -> Callable[[float], str]:
        if term.value_type.kind != "number":
            return digits
        return lambda value: format(term.value_type.restore_one(value), spec)

    lines = []
    for place, spell in enumerate(map(speller, d.terms, _digits(d, ends))):
        text = "{} [{}, {}]".format(*map(spell, [d.estimate[place], *ends[place]]))
        lines.append(f"{d.names[place]}: {text}" if len(d) > 1 else text)
    return "\n".join(lines)


def write_up(reading: Reading, request: Request) -> str:
    """The result, its methods and any serious notes, as paragraphs."""
    limits, d = reading.limits, reading.limits.distribution
    together = reading.together and limits.refusals.count(None) > 1
    ends, p = reading.endpoints, effect_p_values(reading)
    kind = f"{'simultaneous ' * together}{percent(reading.level)} CI"
    answers = []
    for place, spell in enumerate(_digits(d, ends)):
        parts = ["no interval" if limits.refusals[place] else f"{kind} {spell.span(*ends[place])}"]
        parts += [] if p is None else [p_text(p[place], d.B)]
        answers.append(f"{spell(d.estimate[place])} ({', '.join(filter(None, parts))})")
    result = f"{heading(d)}: {answers[0]}."
    if len(d) > 1:
        result = "\n".join([f"{heading(d)}:", *map("{}: {}".format, d.names, answers)])
    methods = [_intervals(limits), _resampling(d, request)]
    if together:
        methods.append(
            f"For all to hold together (Beran 1988), each has the level "
            f"{percent(reading.own_level, 5)}, found from the ranks of the joint replicates."
        )
    if p is not None:
        methods.append(f"P-values are two-sided, and invert the interval{'s' * (len(d) > 1)}.")
    methods.append(_software(limits, request, together=together))
    warnings = [f"Warning: {note.text}" for note in reading.notes if note.serious]
    return "\n\n".join([result, " ".join(filter(None, methods)), *warnings])


def _citation(method: Method, term: Term) -> str:
    words = method.citation(term.estimand) if callable(method.citation) else method.citation
    words = words or f"the {method.label} interval"
    if "pivots" in method.needs and term.scale.name:
        words += f", its t statistic being formed on {term.scale.name}"
    share = term.cells[0].share if term.cells and method.name in _OF_SHARES else None
    if share and share.weight == 2:
        words += ", on the scale of the Jaccard index"
    if method.combines_arms(term.estimand):
        words += ", with the arms' limits combined as by Zou and Donner (2008)"
    return words


def _intervals(limits: ConfidenceLimits) -> str:
    terms: dict[str, list[str]] = {}
    for term, method, reason in zip(
        limits.distribution.terms, limits.methods, limits.refusals, strict=True
    ):
        if not reason:
            terms.setdefault(_citation(method, term), []).append(term.name)
    if len(terms) == 1:
        return f"We used {next(iter(terms))}."
    uses = (f"for {listed(names)}, {words}" for words, names in terms.items())
    return f"We used, {'; '.join(uses)}." if terms else ""


def _how_parts_are_drawn(d: Distribution) -> str:
    """Arms or groups keep their sizes if each has an urn of its own."""
    design = d.estimand.design
    if design.compare and not design.shared_clusters:
        part, cells = "arm", d.terms[0].cells
    elif design.by:
        part, cells = "group", d.estimand.cells
    else:
        return ""
    urns = len({cell.urn or cell.layout for cell in cells})
    if urns == len(cells):
        return f", each {part} on its own"
    return f", the {part}s being domains of one sample" * (urns == 1)


def _rows_left_out(parts: Sequence[Estimand]) -> str:
    samples = [part.sample for part in parts if part.sample]
    most = "up to " * (len(parts) > 1)
    losses = []
    if dropped := max(sample.given_dropped for sample in samples):
        losses.append(most + counted(dropped, "incomplete row"))
    if unpaired := max(sample.unpaired for sample in samples):
        losses.append(f"{most}{counted(unpaired, 'row')} whose pair lacked an arm")
    text = f" We left out {' and '.join(losses)}." if losses else ""
    gapped = (part for part in parts if part.sample and part.sample.positions is not None)
    if any(cell.places is not None for part in gapped for cell in part.cells):
        text += (
            " Rows were drawn before a statistic dropped those that lacked its values, so the "
            "number that it used varied between resamples."
        )
    return text


def _resampling(d: Distribution, request: Request) -> str:
    estimand = d.estimand
    design, resampling = estimand.design, estimand.resampling
    if estimand.sample is None:
        return f"The {d.B:,} replicates were computed elsewhere."
    text = f"We drew {d.B:,} bootstrap resamples of {sample_text(d.terms, request)}"
    if source := _SCHEME_SOURCES.get(resampling.label):
        text += f" ({source})"
    if design.cluster and not design.crossed and not design.draws_pairs:
        text += f", keeping the rows of each {design.cluster.name} together"
        text += ", and so each pair" * (design.pair is not None)
    if resampling.draws_units:
        text += ", with replacement"
    if design.weights is not None:
        text += ", each row keeping its sampling weight"
    text += _how_parts_are_drawn(d)
    if any(cell.layout.omitting.any() for cell in estimand.cells) and resampling.draws_units:
        text += ", and by the bootknife (Hesterberg 2004) in small strata"
    parts = [part.estimand for _, part in d.parts()]
    for shortcut in dict.fromkeys(filter(None, (part.resampling.shortcut for part in parts))):
        text += f", using {shortcut}"
    text += f".{_rows_left_out(parts)}"
    if failed := int(d.failed[~np.isnan(d.estimate)].max(initial=0)):
        most = "up to " * (len(d) > 1)
        text += f" The statistic was undefined in {most}{counted(failed, 'resample')}."
    return text


def _software(limits: ConfidenceLimits, request: Request, *, together: bool) -> str:
    """With the arguments that give the same numbers again."""
    used = {method.name for method in limits.methods}
    arguments = [f'method="{used.pop() if len(used) == 1 else limits.rule.name}"']
    if not request.stored:
        arguments += [f"scheme={request.scheme!r}", f"B={limits.distribution.B}"]
        arguments += [f"n={request.n}"] * (request.n is not None)
        arguments += [f"fraction={request.fraction}"] * (request.fraction < 1)
        arguments.append(f"seed={request.seed}")
    arguments += ['adjust="simultaneous"'] * together
    versions = f"bootwidget {version('bootwidget')} and NumPy {np.__version__}"
    return f"Computed with {versions} ({', '.join(arguments)})."
