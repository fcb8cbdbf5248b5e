/** The switch for simultaneous intervals. The forest or the curves, whichever shows, holds it. */

import { html } from "./dom";
import type { Link, Scene } from "./frame";

export function adjustSwitch(link: Link) {
  const together = html("input", { type: "checkbox", role: "switch" });
  together.onchange = () => link.set("adjust", together.checked ? "simultaneous" : null);
  const hint = "Widen the intervals so that the level is the chance that all of them hold";
  const element = html("label", { class: "bw-adjust", title: hint }, together, "All at once");

  return function drawIn(head: HTMLElement, scene: Scene): void {
    if (element.parentNode !== head) head.append(element);
    together.checked = Boolean(link.get("adjust"));
    // An exported file holds only the intervals that it was saved with.
    together.disabled = Boolean(scene.controls.offline);
    element.hidden = together.disabled && !together.checked;
  };
}

export type AdjustSwitch = ReturnType<typeof adjustSwitch>;
