/** The Test tab in an exported file. Python marked each outcome as in a tail or not. */

import { withCommas } from "./dom";
import { type Alternative, type Panel, SIZE, type Step, type Tail, type Test } from "./frame";
import {
  barsPath,
  countsOf,
  fromTheFirst,
  recounted,
  type Stop,
  stepTo,
  type Timeline,
} from "./timeline";

interface TestTimeline extends Timeline {
  /** 1 for each outcome that is as low as the data's value; and as high. */
  low: number[];
  high: number[];
  noun: string;
}

type TestStop = Stop & { panel: Panel & { test: Test } };

export interface SavedTest {
  stops: TestStop[];
  timeline?: TestTimeline;
}

const LEAST_SHADED = SIZE / 80;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

/** The first `wanted` of the counts, from the left or from the right. */
function outermost(counts: number[], wanted: number, fromLeft: boolean): number[] {
  let left = wanted;
  const taken = (fromLeft ? counts : counts.toReversed()).map((count) => {
    const own = Math.min(count, left);
    left -= own;
    return own;
  });
  return fromLeft ? taken : taken.reverse();
}

/** The bars and the counts are those of `count` outcomes. The p-value stays the saved one. */
function recountedPanel(stop: TestStop, timeline: TestTimeline, count: number): TestStop["panel"] {
  const { test, figures } = stop.panel;
  const { figure, top } = recounted(figures[0], stop, timeline, count);
  const [all, low, high] = [undefined, timeline.low, timeline.high].map((chosen) =>
    countsOf(timeline, count, chosen),
  );

  function recount([name, tail]: [string, Tail]): [string, Tail] {
    const upper = name === "two-sided" ? sum(high) <= sum(low) : name === "greater";
    const counted = upper ? high : low;
    const extreme = sum(counted);
    const side: Alternative = upper ? "greater" : "less";
    const [region, bars, otherRegion, otherBars] = tail.shading;
    const ownRegion = test.tails[side]?.shading[0] ?? region;
    const mirrored = name === "two-sided" && 2 * extreme <= sum(all) ? extreme : 0;
    const shading = [
      ownRegion,
      { ...bars, path: barsPath(timeline, counted, top, LEAST_SHADED) },
      { ...otherRegion, path: mirrored && ownRegion.path === region.path ? otherRegion.path : "" },
      {
        ...otherBars,
        path: barsPath(timeline, outermost(all, mirrored, upper), top, LEAST_SHADED),
      },
    ];
    const verb = extreme === 1 ? "was" : "were";
    const words = `${withCommas(extreme)} of ${withCommas(sum(all))} ${verb} as extreme`;
    // The p-value moves to the line that says which outcomes it is from.
    const arithmetic = tail.p && fromTheFirst(stop.count, tail.p);
    return [name, { ...tail, count: words, p: "", arithmetic, shading }];
  }

  const tails = Object.fromEntries(Object.entries(test.tails).map(recount));
  return { ...stop.panel, figures: [figure], test: { ...test, tails } };
}

/** Once every outcome has been counted, they come round again. */
function shuffleTo(count: number, timeline: TestTimeline): Step {
  const number = ((count - 1) % timeline.falls.length) + 1;
  const title = `${timeline.noun} ${withCommas(number)}${count > number ? " again" : ""}`;
  return { ...stepTo(number, timeline), number: count, title };
}

export function testPanel({ stops, timeline }: SavedTest, count: number, stepping: boolean): Panel {
  const stop = stops.findLast((own) => own.count <= count) ?? stops[0];
  if (!timeline) return stop.panel;
  const counted = Math.min(count, timeline.falls.length);
  const panel = counted > stop.count ? recountedPanel(stop, timeline, counted) : stop.panel;
  return {
    ...panel,
    test: { ...panel.test, step: stepping ? shuffleTo(count, timeline) : undefined },
  };
}
