/** The menus, laid out as one sentence: "Mean of tip compared across sex for each day". */

import { button, div, html, onlyOnChange, span, write } from "./dom";
import type { Controls, Link, Menu } from "./frame";

/** The words before each menu, in the sentence's order. Any other menu follows, after its label. */
const PHRASES = new Map([
  ["statistic", ""],
  ["population", "of the population"],
  ["column", "of"],
  ["versus", "versus"],
  ["compare", "compared across"],
  ["baseline", "against"],
  ["pair", "paired by"],
  ["contrast", "as a"],
  ["by", "for each"],
  ["cluster", "clustered by"],
  ["strata", "within strata of"],
  ["weights", "weighted by"],
  ["counts", "with counts in"],
]);
/** A menu that is not in use waits behind "+", unless it is one of these and among the first. */
const COMMON = ["column 2", "compare", "by", "cluster"];
const MOST_CHIPS = 6;

/** "column 2" extends "column": it follows that one, after "and". */
const stem = (name: string) => name.split(" ")[0];
const phraseOf = ({ name, label }: Menu) =>
  name === stem(name) ? (PHRASES.get(name) ?? label.toLowerCase()) : "and";

function rank({ name, unset }: Menu): number {
  const place = [...PHRASES.keys()].indexOf(stem(name));
  const inUseFirst = unset ? (COMMON.includes(name) ? 100 : 200) : 0;
  return (place < 0 ? PHRASES.size : place) + inUseFirst;
}

function waits({ name, unset }: Menu, place: number): boolean {
  return unset && (place >= MOST_CHIPS || !COMMON.includes(name));
}

/** A native select lies unseen over the chip, which is thus only as wide as the chosen entry. */
function chip(link: Link, name: string) {
  const [phrase, text] = [span("phrase"), span("chosen")];
  text.ariaHidden = "true";
  const select = html("select");
  select.onchange = () => link.ask("menu", name, select.selectedIndex);
  const element = span("clause", phrase, span("menu", text, select));

  function draw(menu: Menu, alone: boolean): void {
    const { label, options, chosen, unset } = menu;
    select.ariaLabel = label;
    select.replaceChildren(...options.map((option) => html("option", {}, option)));
    select.selectedIndex = chosen;
    select.title = `${label}: ${options[chosen]}`;
    element.classList.toggle("bw-unset", unset);
    write(phrase, unset ? "" : alone ? label : phraseOf(menu));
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
    spare = shown.filter((_, place) => waits(ordered[place], place)).map((own) => own.element);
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
