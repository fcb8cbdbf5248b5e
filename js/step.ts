/** Animates one resample: the dots are drawn, the statistic appears, and it drops into its bar. */

import { assign, div, placeAt, prefersReducedMotion, span, withCommas } from "./dom";
import { type Box, type Point, scattered, stacked, tagged } from "./dotplot";
import { ticks, yTicks } from "./figure";
import type { Dot, Step } from "./frame";

/** In milliseconds. */
const [DRAWING, FLIGHT, DROP] = [1100, 450, 900];
/** Up to this many values are listed, if the dots have no space to show them. */
const MOST_LISTED = 30;
const GOLDEN_RATIO = 0.618;
const LANE_GAP = 6;
const TONES = ["accent", "other", "truth", "miss", "muted"];

const titleOf = (step: Step) => step.title ?? `Resample ${withCommas(step.number)}`;

/** Each lane's values in ascending order, except that the two of a pair stay in one column. */
function listedValues(lanes: Dot[][], paired = false): string[][] {
  const ascending = (own: Dot[]) => [...own.keys()].sort((a, b) => own[a].at[0] - own[b].at[0]);
  const width = paired ? Math.max(0, ...lanes.flat().map((dot) => dot.text.length)) : 0;
  return lanes.map((own) =>
    ascending(paired ? lanes[0] : own).map((place) => own[place].text.padStart(width, "\u2007")),
  );
}

/** The sample or the resample: a heading, a field for dots, and an axis of its own. */
function tray(step: Step, dots: Dot[], title: string, value: HTMLElement, arms = step.arms) {
  const [x, y] = step.axes;
  const field = div("field");
  const list = div("listed");
  const element = div(
    "tray",
    div("tray-head", span("tray-title", title), value),
    list,
    field,
    ticks(x),
  );
  if (y) field.style.marginLeft = `${Math.max(0, ...y.ticks.map(([, t]) => t.length)) + 1}ch`;
  (element.lastElementChild as HTMLElement).style.marginLeft = field.style.marginLeft;
  const longestName = Math.max(
    0,
    ...[...step.arms, ...(step.movedArms ?? [])].map((a) => a.length),
  );
  element.style.setProperty("--gutter", `${Math.min(longestName, 14) * 7}px`);
  const lanes = y ? [dots] : step.arms.map((_, arm) => dots.filter((dot) => dot.arm === arm));

  /** Each arm has a lane of its own. Undefined if `arrange` cannot fit some lane's dots. */
  function layOut(arrange: (dots: Dot[], box: Box) => Point[] | undefined): Point[] | undefined {
    const laneHeight = field.clientHeight / lanes.length;
    const box = { width: field.clientWidth, height: laneHeight - LANE_GAP };
    const byLane = lanes.map(
      (own, lane) =>
        arrange(own, box)?.map(
          ([left, up]): Point => [left, up + laneHeight * (lanes.length - 1 - lane)],
        ) ?? [],
    );
    // The arms' dots may come in any order, as those of pairs alternate.
    const points = dots.map((dot) => byLane[y ? 0 : dot.arm].shift());
    return points.every((point) => point !== undefined) ? points : undefined;
  }

  function listValues(wanted: boolean): void {
    const lines = listedValues(lanes, step.paired).map((line, lane) =>
      div(lanes.length > 1 ? TONES[lane % TONES.length] : "muted", line.join("\u2002")),
    );
    list.replaceChildren(...(wanted && !y && dots.length <= MOST_LISTED ? lines : []));
  }

  function fill(points: Point[], withValues: boolean): HTMLElement[] {
    const elements = dots.map(({ text, arm, tone = arm, size = 1 }, place) => {
      const own = span(`dot bw-${TONES[tone % TONES.length]}`, withValues ? span("tag", text) : "");
      own.style.cssText = `left:${points[place][0]}px;bottom:${points[place][1]}px;--weight:${size}`;
      return assign(own, { title: text, "data-lane": arm });
    });
    const names = arms.map((name, arm) => span(TONES[arm], name));
    field.replaceChildren(div("arm-names", ...names), y ? yTicks(y) : "", ...elements);
    return elements;
  }

  return { element, layOut, listValues, fill };
}

function timing(delay: number, duration: number): KeyframeAnimationOptions {
  const pace = prefersReducedMotion() ? 0 : 1;
  return { delay: pace * delay, duration: pace * duration, fill: "both", easing: "ease-in-out" };
}

function animateDraws(step: Step, sample: HTMLElement[], resample: HTMLElement[]): void {
  const [from, to] = [sample, resample].map((own) => own.map((dot) => dot.getBoundingClientRect()));
  if (step.moved && !step.draws.length) {
    // Coins fall in an order that does not give away how they will land.
    for (const [place, coin] of resample.entries())
      coin.animate(
        { transform: ["translateY(-60px) scaleX(0.2)", "none"], opacity: [0, 1, 1] },
        timing(DRAWING * ((place * GOLDEN_RATIO) % 1), FLIGHT),
      );
    return;
  }
  for (const [place, dot] of sample.entries())
    if (!step.draws.includes(place)) dot.animate({ opacity: [1, 0.3] }, timing(DRAWING, FLIGHT));
  for (const [turn, source] of step.draws.entries()) {
    const offset = `${from[source].x - to[turn].x}px,${from[source].y - to[turn].y}px`;
    resample[turn].animate(
      { transform: [`translate(${offset})`, "none"], opacity: [0, 1, 1, 1, 1] },
      timing((DRAWING * turn) / step.draws.length, FLIGHT),
    );
  }
}

export function stage() {
  const element = div("stage");
  element.hidden = true;
  let running: Animation | undefined;
  let placeDots: (() => void) | undefined;
  let placedFor = 0;
  const resized = new ResizeObserver(() => element.clientWidth !== placedFor && placeDots?.());
  resized.observe(element);

  function showTrays(step: Step, estimate: string): void {
    const replicate = span("tray-value", step.value);
    replicate.animate({ opacity: [0, 1] }, timing(DRAWING + FLIGHT, 200));
    const drawn = step.moved ?? step.draws.map((place) => step.dots[place]);
    const [before, after] = step.moved
      ? ["The data", [step.title, step.caption].filter(Boolean).join(" · ")]
      : [`Sample · ${step.caption}`, titleOf(step)];
    const trays = [
      tray(step, step.dots, before, span("tray-value", estimate)),
      tray(step, drawn, after, replicate, step.movedArms),
    ];
    element.prepend(div("dots", ...trays.map((own) => own.element)));
    placeDots = () => {
      placedFor = element.clientWidth;
      const paired = step.axes.length > 1;
      for (const own of trays) own.listValues(false);
      const tags = trays.map((own) => (paired || step.plain ? undefined : own.layOut(tagged)));
      const withValues = tags.every(Boolean);
      for (const own of trays) own.listValues(!withValues && !step.moved);
      const [sample, resample] = trays.map((own, place) => {
        const points = withValues ? tags[place] : own.layOut(paired ? scattered : stacked);
        return own.fill(points ?? [], withValues);
      });
      animateDraws(step, sample, resample);
    };
    placeDots();
  }

  /** `landed` is called when the histogram should take the new replicate. */
  function play(step: Step | undefined, estimate: string, landed: () => void): void {
    running?.cancel();
    placeDots = undefined;
    element.hidden = !step;
    if (!step) return;
    const drawing = step.moved || step.draws.length ? DRAWING + FLIGHT : 0;
    const chip = placeAt(span("chip", step.value), step.at);
    chip.animate({ opacity: [0, 1] }, timing(drawing, 200));
    const ball = placeAt(span("ball"), step.at);
    running = ball.animate(
      [
        { opacity: 0, top: "0%" },
        { opacity: 1, top: "0%", offset: 0.4, easing: "ease-in" },
        { opacity: 1, top: "100%", offset: 0.97 },
        { opacity: 0, top: "100%" },
      ],
      { ...timing(drawing, DROP), easing: "linear" },
    );
    running.onfinish = landed;
    element.replaceChildren(div("fall", chip, ball));
    if (step.dots.length) showTrays(step, estimate);
    else element.prepend(div("stage-caption", `${titleOf(step)}: ${step.caption}`));
  }

  return { element, play, stop: () => resized.disconnect() };
}
