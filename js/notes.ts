/** One line for the most important note, which opens to show them all. */

import { button, div, html, whenChanged } from "./dom";
import type { Note, Scene } from "./frame";

export function notes() {
  const list = div("note-list");
  const more = button("", () => {
    more.ariaExpanded = String(element.classList.toggle("bw-open"));
  });
  more.ariaExpanded = "false";
  const element = div("notes", list, more);
  const rebuild = whenChanged();

  function offerMore(): void {
    const [first, second] = list.children;
    more.hidden = !second && !(first && more.ariaExpanded === "true");
    if (first && first.scrollWidth > first.clientWidth) more.hidden = false;
  }
  const resized = new ResizeObserver(offerMore);
  resized.observe(element);

  function draw({ picture, controls, row }: Scene, failed: boolean): void {
    element.hidden = !controls.show.includes("notes");
    // Until Python has heard of a new method, the last one's notes stand in.
    const known = row?.notes ?? picture.rows.find((other) => other.notes)?.notes ?? [];
    const refusal: Note[] = row?.reason ? [[row.reason, true]] : [];
    const all = failed ? [] : [...refusal, ...known.filter(([text]) => text !== row?.reason)];
    rebuild(all, () => {
      const lines = all.map(([text, serious]) =>
        html("p", { class: serious ? "bw-serious" : "", title: text }, text),
      );
      list.replaceChildren(...lines);
      more.textContent = all.length > 1 ? `${all.length} notes` : "More";
      offerMore();
    });
  }

  return { element, draw, stop: () => resized.disconnect() };
}
