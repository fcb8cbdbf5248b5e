/** Step and the +1 to +1,000 buttons in an exported file. Python found each replicate's bar. */

import { withCommas } from "./dom";
import { type Figure, type Picture, SIZE, type Step } from "./frame";

export interface Timeline {
  /** Each replicate's bar, from 1. Number 0 is below the bars, the next above, and -1 undefined. */
  falls: number[];
  bars: Picture["bars"];
  width: number;
  /** Some steps by their numbers, each as what it changes in the first. */
  steps: { first: Step; changes: Record<number, Partial<Step> | undefined> };
}

/** A saved histogram's number of replicates, and the count that its top stands for. */
export interface Stop {
  count: number;
  top: number;
}

const HEADROOM = 1.04;
const LEAST_BAR = SIZE / 250;

/** Of the first `count` replicates, or of those among them that are `chosen`. */
export function countsOf({ falls, bars }: Timeline, count: number, chosen?: number[]): number[] {
  const counts = Array<number>(bars.length + 2).fill(0);
  for (const [place, bar] of falls.slice(0, count).entries())
    if (bar >= 0) counts[bar] += chosen?.[place] ?? 1;
  return counts;
}

export function barsPath(
  { bars, width }: Timeline,
  counts: number[],
  top: number,
  least = LEAST_BAR,
): string {
  const shapes = bars.map(([left, , right], place) => {
    const height = Math.max(least, (SIZE * counts[place + 1]) / top);
    const shape = `M${(left + right - width) / 2} ${SIZE}V${SIZE - height}h${width}V${SIZE}`;
    return counts[place + 1] ? shape : "";
  });
  return shapes.join("");
}

const taller = (path: string, factor: number) =>
  path.replace(/ (-?\d+)/g, (_, y) => ` ${Math.round(SIZE - factor * (SIZE - Number(y)))}`);

/** A saved histogram, drawn again with `count` replicates. Its shaded tails are left as they are. */
export function recounted(
  saved: Figure,
  { count: from, top: savedTop }: Stop,
  timeline: Timeline,
  count: number,
) {
  const counts = countsOf(timeline, count);
  // The marks with names are curves, whose area keeps up with that of the bars.
  const curvesTop = saved.marks.some((mark) => mark.name)
    ? (savedTop * count) / (from || count)
    : 0;
  const top = Math.max(savedTop, curvesTop, HEADROOM * Math.max(...counts.slice(1, -1)));
  const marks = saved.marks.map((mark) => {
    if (mark.name) return { ...mark, path: taller(mark.path, curvesTop / top) };
    return mark.stroke || mark.tone === "miss"
      ? mark
      : { ...mark, path: barsPath(timeline, counts, top) };
  });
  const labels = saved.labels.map((label) => {
    const beyond = withCommas(counts[label.x ? counts.length - 1 : 0]);
    return { ...label, text: label.text.replace(/[\d,]+(?= more)/, beyond) };
  });
  return { figure: { ...saved, marks, labels }, top };
}

export const fromTheFirst = (count: number, text: string) =>
  `From the first ${withCommas(count)}: ${text}`;

/** The bars are those of `count` resamples. The intervals stay those of the saved frame. */
export function pictureAt(count: number, saved: Picture, timeline: Timeline, top: number): Picture {
  const counts = countsOf(timeline, count);
  return {
    ...saved,
    count,
    histogram: recounted(saved.histogram, { count: saved.count, top }, timeline, count).figure,
    bars: timeline.bars.filter((_, place) => counts[place + 1]),
    spread: saved.spread && fromTheFirst(saved.count, saved.spread),
  };
}

/** A step that was not saved still drops into its bar. */
export function stepTo(number: number, { steps, falls, bars }: Timeline): Step {
  const changes = steps.changes[number];
  if (changes) return { ...steps.first, ...changes };
  const bar = falls[number - 1];
  const at = bars[bar - 1]?.[1] ?? (bar > 0 ? SIZE : 0);
  const caption = "this file does not hold its rows. Press Clear to see some.";
  return { ...steps.first, number, at, caption, value: "", dots: [], draws: [], moved: [] };
}
