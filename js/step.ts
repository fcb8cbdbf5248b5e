/** Animates one resample: the dots are drawn, the statistic appears, and it drops into its bar. */

import { along, at, calm, counted, div, span } from "./dom";
import type { Step } from "./frame";

const DRAWING = 1100;
const FLIGHT = 450;
const DROP = 900;

export function stage() {
  const element = div("stage");
  element.hidden = true;
  let running: Animation | undefined;

  /** `landed` is called when the histogram should take the new replicate. */
  function play(step: Step | undefined, landed: () => void): void {
    running?.cancel();
    element.hidden = !step;
    if (!step) return;
    const pace = calm() ? 0 : 1;
    const timing = (delay: number, duration: number): KeyframeAnimationOptions => ({
      delay: pace * delay,
      duration: pace * duration,
      fill: "both",
      easing: "ease-in-out",
    });
    const dot = (x: number, y: number, group: number) =>
      at(span(`dot bw-${group ? "other" : "accent"}`), x, y);
    const drawn = new Set(step.draws.map(([, , source]) => source));
    const drawing = step.draws.length ? DRAWING + FLIGHT : 0;

    const sample = step.dots.map(([x, y, group], place) => {
      const own = dot(x, y, group);
      if (!drawn.has(place)) own.animate({ opacity: [1, 0.18] }, timing(DRAWING, FLIGHT));
      return own;
    });
    const resample = step.draws.map(([x, y, source], turn) => {
      const [fromX, fromY, group] = step.dots[source];
      const own = dot(x, y, group);
      const path = { left: [fromX, x].map(along), top: [fromY, y].map(along) };
      const start = (DRAWING * turn) / step.draws.length;
      own.animate({ ...path, opacity: [0, 1, 1, 1, 1] }, timing(start, FLIGHT));
      return own;
    });
    const boxes = step.boxes.map(([x, y, width, height, title]) => {
      const box = at(span("box", title), x, y);
      Object.assign(box.style, { width: along(width), height: along(height) });
      return box;
    });
    const caption = span("stage-caption", `Resample ${counted(step.number)}: ${step.caption}`);
    const chip = at(span("chip", step.value), step.at);
    chip.animate({ opacity: [0, 1] }, timing(drawing, 200));
    const ball = at(span("dot bw-ink bw-ball"), step.at);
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
    element.replaceChildren(
      caption,
      div("dots", ...boxes, ...sample, ...resample),
      div("fall", chip, ball),
    );
  }

  return { element, play };
}
