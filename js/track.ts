/** One interval along an axis, as the methods' rows and the forest both draw it. */

import { along, at, span } from "./dom";
import { SIZE, type Spans } from "./frame";

const within = (position: number) => Math.min(SIZE, Math.max(0, position));

export function stretch(element: HTMLElement, low: number, high: number): void {
  at(element, within(low)).style.width = along(within(high) - within(low));
}

export function bar() {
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
