/** Says when the numbers are waiting, saved or cut off from Python, and what Python is doing. */

import type { State } from "./connection";
import { assign, div, write } from "./dom";

const WAITING = "Waiting for Python…";
const WORDS: Partial<Record<State, string>> = {
  waiting: WAITING,
  disconnected: "Python is not connected. Run the cell for the live card.",
  saved: "Saved result. Run the cell for the live card.",
};
const NEED_PYTHON =
  ":is(.bw-live, .bw-menu, .bw-test, .bw-tabs) :is(input, select, button), button.bw-live";

export function statusLine() {
  const element = div("state");
  let wasGone = false;

  function draw(root: HTMLElement, state: State, lagging: boolean, activity = ""): void {
    const gone = state === "disconnected" || state === "saved";
    assign(root, { "data-state": state, "data-lagging": lagging });
    write(element, WORDS[state] ?? (lagging ? WAITING : activity));
    if (gone || wasGone) {
      for (const control of root.querySelectorAll<HTMLElement>(NEED_PYTHON)) {
        if (gone) control.blur();
        assign(control, { disabled: gone });
      }
    }
    wasGone = gone;
  }

  return { element, draw };
}
