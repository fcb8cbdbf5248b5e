/** One interval along an axis, as the methods' rows and the forest both draw it. */

import { cssPercent, placeAt, span } from "./dom";
import { SIZE, type Spans } from "./frame";

/** An interval of more characters than this, such as one of dates, is set smaller or left out. */
export const LONG_INTERVAL = 24;

const clamped = (position: number) => Math.min(SIZE, Math.max(0, position));

/** Makes an element run from `low` to `high` along its parent. */
export function stretch(element: HTMLElement, low: number, high: number): void {
  placeAt(element, clamped(low)).style.width = cssPercent(clamped(high) - clamped(low));
}

export function intervalBar() {
  const element = span("bar");

  function draw(spans: Spans | undefined, level: number): void {
    element.hidden = !spans?.text[level].includes(" ");
    if (!spans) return;
    const [low, high] = [spans.low[level], spans.high[level]];
    stretch(element, low, high);
    element.classList.toggle("bw-open-low", low < 0);
    element.classList.toggle("bw-open-high", high > SIZE);
  }

  return { element, draw };
}
