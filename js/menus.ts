/** The menus, laid out as one sentence: "Mean of tip compared across sex for each day". */

import { button, div, html, onlyOnChange, span, write } from "./dom";
import type { Controls, Link, Menu } from "./frame";

/** The words before each menu, in the sentence's order. Any other menu follows, after its label. */
const PHRASES = new Map([
  ["statistic", ""],
  ["population", "of the population"],
  ["column", "of"],
  ["second", "and"],
  ["compare", "compared across"],
  ["contrast", "as a"],
  ["by", "for each"],
  ["cluster", "clustered by"],
]);
/** Past this many, the menus that are not in use wait behind "+". */
const MOST_CHIPS = 7;

function rank({ name, unset }: Menu): number {
  const place = [...PHRASES.keys()].indexOf(name);
  return (place < 0 ? PHRASES.size : place) + (unset ? 100 : 0);
}

/** A native select lies unseen over the chip, which is thus only as wide as the chosen entry. */
function chip(link: Link, name: string) {
  const [phrase, text] = [span("phrase"), span("chosen")];
  text.ariaHidden = "true";
  const select = html("select");
  select.onchange = () => link.ask("menu", name, select.selectedIndex);
  const element = span("clause", phrase, span("menu", text, select));

  function draw({ label, options, chosen, unset }: Menu, alone: boolean): void {
    select.ariaLabel = label;
    select.replaceChildren(...options.map((option) => html("option", {}, option)));
    select.selectedIndex = chosen;
    select.title = `${label}: ${options[chosen]}`;
    element.classList.toggle("bw-unset", unset);
    write(phrase, unset ? "" : alone ? label : (PHRASES.get(name) ?? label.toLowerCase()));
    write(text, unset ? label : options[chosen]);
  }

  return { element, select, draw };
}

export function menus(link: Link, copyButton: HTMLElement) {
  const element = div("sentence");
  const more = button("+", () => unfold(more.ariaExpanded !== "true"), {
    class: "bw-more-menus",
    "aria-label": "More menus",
    "aria-expanded": "false",
  });
  const chips = new Map<string, ReturnType<typeof chip>>();
  const reorder = onlyOnChange();
  let spare: HTMLElement[] = [];
  let drawn: Controls | undefined;

  function unfold(open: boolean): void {
    more.ariaExpanded = String(open);
    write(more, open ? "−" : "+");
    for (const own of spare) own.hidden = !open;
  }

  function draw(controls: Controls): void {
    if (controls === drawn) return;
    drawn = controls;
    const ordered = controls.menus.toSorted((a, b) => rank(a) - rank(b));
    element.classList.toggle("bw-short", ordered.length < 2);
    const shown = ordered.map((menu) => {
      const own = chips.get(menu.name) ?? chip(link, menu.name);
      chips.set(menu.name, own);
      own.draw(menu, ordered.length === 1);
      own.element.hidden = false;
      return own;
    });
    spare = shown
      .filter((_, place) => place >= MOST_CHIPS && ordered[place].unset)
      .map((own) => own.element);
    more.hidden = !spare.length;
    unfold(more.ariaExpanded === "true");
    reorder(
      ordered.map((menu) => menu.name),
      () => {
        const focused = shown.find((own) => own.select.matches(":focus"));
        element.replaceChildren(...shown.map((own) => own.element), more, copyButton);
        focused?.select.focus({ preventScroll: true });
      },
    );
  }

  return { element, draw };
}
