/** The most important note, in a place that is kept for it. All of them open over the picture. */

import { assign, button, div, html, onlyOnChange, write } from "./dom";
import type { Note, Scene } from "./frame";

const paragraph = ([text, serious]: Note) => html("p", { class: serious && "bw-serious" }, text);

export function notes() {
  const list = div("note-list");
  const more = button("", () => open(more.ariaExpanded !== "true"), { class: "bw-link" });
  const element = div("notes", div("note-sheet", list, more));
  const rebuild = onlyOnChange();

  function open(wanted: boolean): void {
    element.classList.toggle("bw-open", wanted);
    more.ariaExpanded = String(wanted);
    offerMore();
  }

  function offerMore(): void {
    const [first, second] = list.children;
    const isOpen = more.ariaExpanded === "true";
    more.hidden = !second && !isOpen;
    if (first && first.scrollHeight > first.clientHeight + 1) more.hidden = false;
    write(more, isOpen ? "Close" : second ? `${list.children.length} notes` : "More");
  }
  const resized = new ResizeObserver(offerMore);
  resized.observe(element);
  assign(more, { "aria-expanded": "false", hidden: true });

  function draw({ picture, controls, row }: Scene, failed: boolean): void {
    element.hidden = !controls.show.includes("notes");
    // Until Python has heard of a new method, the previous method's notes stand in.
    const known = row?.notes ?? picture.rows.find((other) => other.notes)?.notes ?? [];
    const refusal: Note[] = row?.reason ? [[row.reason, true]] : [];
    const all = failed ? [] : [...refusal, ...known.filter(([text]) => text !== row?.reason)];
    rebuild(all, () => {
      list.replaceChildren(...all.map(paragraph));
      open(all.length > 0 && more.ariaExpanded === "true");
    });
  }

  return { element, draw, stop: () => resized.disconnect() };
}
