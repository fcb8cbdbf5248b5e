"""The Test tab: the null distribution of a randomization test, as it grows."""

from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from bootwidget.basics.checks import Alternative
from bootwidget.basics.progress import finish
from bootwidget.card.job import Task
from bootwidget.card.scene import Scene
from bootwidget.card.tabs.panel import panel
from bootwidget.card.tabs.shuffle import shuffle
from bootwidget.plots.digits import p_text
from bootwidget.plots.figure import Json
from bootwidget.plots.histogram import PILOT
from bootwidget.plots.null_distribution import NullPicture, Wording
from bootwidget.studies.randomization import questions
from bootwidget.studies.randomization.questions import Question
from bootwidget.studies.randomization.run import NullRun

_SLOW_PILOT = 100


class RandomizationTab:
    """The test of the selected term, with as many outcomes as the card has resamples."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._goal = scene, scene.job.goal(scene.settings)
        self._offers_overall = questions.has_overall(scene.job.analysis, scene.one.terms[0])
        self._overall = scene.settings.overall and self._offers_overall
        key = scene.name, self._overall, scene.null, scene.settings.null
        self._found = scene.cached("question", key, self._question)

    def _question(self) -> Question | str:
        """Or why there is none."""
        scene = self._scene
        analysis, term = scene.job.analysis, scene.one.terms[0]
        null = None if scene.null is None else term.value_type.restore_one(scene.null)
        try:
            if self._overall:
                return questions.about_all(analysis, analysis.distribution(2).terms, None, term)[0]
            if null is None and scene.settings.null is not None:
                return "The null value cannot be read."
            return questions.about_each(analysis, [term], null)[0] or ""
        except questions.NullNeededError:
            how = "Type it in Null, above" if "null" in scene.settings.show else "Pass it as null="
            return f"Which value is to be tested? {how}."
        except ValueError as error:
            return str(error)

    def _run(self, question: Question) -> NullRun:
        exact = question.null.chance.ways(self._goal) <= self._goal
        make = partial(NullRun, question.null, self._scene.run, self._goal)
        return self._scene.cached("null run", (question, exact), make)

    def next_task(self) -> Task | None:
        if isinstance(self._found, str):
            return None
        scene, run = self._scene, self._run(self._found)
        slow = scene.settings.slow
        pilot = min(self._goal, _SLOW_PILOT if slow else PILOT)
        wanted = min(max(scene.job.target(scene.settings), pilot), run.most)
        task = Task(("shuffles", run, wanted), partial(run.draw, wanted), not slow)
        return task if run.count < wanted else None

    def _picture(self, question: Question, run: NullRun) -> NullPicture:
        full = min(PILOT, self._goal, run.most)
        size = next(size for size in (full, _SLOW_PILOT, run.count) if size <= run.count)
        pilot = run.distribution(size, question.place)
        so_far = run.distribution(self._scene.count, question.place)
        return NullPicture(Wording.of(question), so_far, "greater", pilot.replicates)

    def drawn(self) -> NullPicture | None:
        """With the outcomes drawn here and now, even beyond B. None if there is no test."""
        if isinstance(question := self._found, str):
            return None
        run = self._run(question)
        finish(run.draw(max(self._scene.count, min(self._goal, PILOT))))
        return self._picture(question, run)

    def _tail(self, picture: NullPicture) -> Json:
        d, figure = picture.distribution, picture.figure().to_json()
        textbook = p_text(picture.textbook_p())
        return {
            "count": picture.count_text() if d.valid else f"No {picture.wording.noun}s yet",
            "p": picture.p_text() if d.valid else "",
            "arithmetic": picture.arithmetic() if d.valid else "",
            "textbook": f"{d.textbook.name}, {textbook}" if d.textbook and textbook else "",
            "shading": [mark for mark in figure["marks"] if mark["tone"] == "miss"],
        }

    def panel(self) -> Json:
        """It has every choice of tail, so that the page can switch with no help."""
        overall = {"overall": self._overall if self._offers_overall else None}
        if isinstance(question := self._found, str):
            return panel(question) | {"test": overall | {"tails": {}}}
        if not (run := self._run(question)).count:
            return panel("Shuffling…") | {"test": overall | {"tails": {}}}
        picture = self._picture(question, run)
        choices: tuple[Alternative, ...] = ("greater",) if self._overall else get_args(Alternative)
        pictures = {choice: replace(picture, alternative=choice) for choice in choices}
        tails = {choice: self._tail(each) for choice, each in pictures.items()}
        chosen = pictures.get(self._scene.settings.alternative, picture)
        test: Json = overall | {
            "tails": tails,
            "observed": picture.digits(picture.distribution.observed),
        }
        test["summary"] = f"{chosen.count_text()}, {chosen.p_text()}"
        settings = self._scene.settings
        if settings.stepping and self._scene.count == settings.paused_at:
            test["step"] = self.step()
        return panel(picture.wording.sentence, chosen.figure()) | {"test": test}

    def step(self) -> Json | None:
        """The latest outcome. Once all have been counted, they come round again."""
        scene, question = self._scene, self._found
        if isinstance(question, str) or not scene.count:
            return None
        run = self._run(question)
        number = (scene.count - 1) % run.most + 1
        if run.count < number:
            return None
        picture = self._picture(question, run)
        value = float(picture.distribution.replicates[number - 1])
        stage = scene.cached("shuffle", (run, number), partial(shuffle, question, run, number))
        return stage | {
            "title": stage["title"] + " again" * (scene.count > number),
            "number": scene.count,
            "value": "undefined" if np.isnan(value) else picture.digits(value),
            "at": int(picture.bins.axis.place(value, 0)),
        }
