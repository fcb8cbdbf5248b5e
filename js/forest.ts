/** Several terms, one row each, in a list that scrolls and sorts. A click selects a term. */

import type { AdjustSwitch } from "./adjust";
import { assign, button, div, html, onlyOnChange, placeAt, span, write } from "./dom";
import { ticks } from "./figure";
import { type Forest, type ForestTerm, type Link, type Scene, SIZE } from "./frame";
import { intervalBar, LONG_INTERVAL } from "./track";

/** Up to this many terms get two lines each, with space for the interval in figures. */
const FEW_TERMS = 6;
const AXIS_HEIGHT = 20;

function termRow(link: Link, { name, label }: ForestTerm) {
  const bar = intervalBar();
  const [point, nullLine] = [span("point"), span("rule")];
  const [estimate, interval] = [span("figure"), span("value")];
  const element = button("", () => link.set("term", name), { class: "bw-term" });
  const track = span("track", nullLine, bar.element, point);
  element.append(span("label", label), track, estimate, interval);

  function draw(forest: Forest, place: number, { picture, level }: Scene): void {
    const term = forest.terms[place];
    const spans = forest.tables[link.get("method")]?.[place];
    const text = spans?.text[level] ?? "…";
    const selected = name === picture.term;
    assign(element, {
      "aria-pressed": String(selected),
      "aria-label": `${label}: ${term.text}, ${text}`,
      title: `${name}: ${term.text} (${text})`,
      tabindex: selected ? 0 : -1,
    });
    bar.draw(spans, level);
    placeAt(point, term.at ?? 0).hidden = term.at === null;
    const nullAt = term.null ?? -1;
    placeAt(nullLine, nullAt).hidden = nullAt < 0 || nullAt > SIZE;
    const holdsNull = spans && spans.low[level] <= nullAt && nullAt <= spans.high[level];
    element.classList.toggle("bw-holds-null", term.null !== null && holdsNull !== false);
    write(estimate, term.text);
    write(interval, text);
  }

  return { element, draw };
}

export function forest(link: Link, adjust: AdjustSwitch) {
  const list = assign(div("terms"), { role: "group", "aria-label": "Terms" });
  const sort = html("select", { "aria-label": "Sort" });
  sort.onchange = () => link.set("sort", sort.value);
  const pager = span("pager");
  const head = div("side-head", html("label", { class: "bw-sort" }, "Sort", sort));
  const element = div("forest", head, list, pager);
  const [rebuild, rearrange, follow] = [onlyOnChange(), onlyOnChange(), onlyOnChange()];
  let rows: ReturnType<typeof termRow>[] = [];

  list.onkeydown = (event) => {
    const buttons = [...list.querySelectorAll("button")];
    const here = buttons.indexOf(event.target as HTMLButtonElement);
    const moves = { ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: buttons.length - 1 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = buttons[moves[event.key as keyof typeof moves]];
    next?.focus();
    next?.click();
  };

  /** Scrolls the list alone: `scrollIntoView` would move the notebook too. */
  function revealSelected(): void {
    const row = list.querySelector("[aria-pressed=true]")?.getBoundingClientRect();
    const box = list.getBoundingClientRect();
    if (row && (row.top < box.top || row.bottom > box.bottom - AXIS_HEIGHT))
      list.scrollTop += (row.top + row.bottom - box.top - box.bottom) / 2;
  }
  const resized = new ResizeObserver(revealSelected);
  resized.observe(list);

  function pageButton(label: string, arrow: string, term: string | null) {
    const attributes = { "aria-label": label, disabled: term === null };
    return button(arrow, () => link.set("term", term), attributes);
  }

  function arrange(given: Forest, order: number[]): void {
    const focused = rows.find((row) => row.element.matches(":focus"));
    const { scrollTop } = list;
    const first = (terms: number[]) => order.findIndex((place) => terms.includes(place));
    const sections = given.sections
      .toSorted((a, b) => first(a.terms) - first(b.terms))
      .map(({ terms, axis }) => {
        const own = order.filter((place) => terms.includes(place));
        return div("section", ...own.map((place) => rows[place].element), div("axis", ticks(axis)));
      });
    list.replaceChildren(...sections);
    list.scrollTop = scrollTop;
    focused?.element.focus({ preventScroll: true });
    pager.hidden = given.before === null && given.after === null;
    pager.replaceChildren(
      pageButton("Earlier terms", "‹", given.before),
      given.page,
      pageButton("Later terms", "›", given.after),
    );
  }

  function draw(scene: Scene): void {
    const given = scene.picture.forest;
    element.hidden = !given;
    if (!given) return;
    const names = given.terms.map((term) => [term.name, term.label]);
    const order = given.orders[link.get("sort")];
    rebuild(names, () => {
      rows = given.terms.map((term) => termRow(link, term));
      if (!sort.length) sort.append(...Object.keys(given.orders).map((by) => new Option(by)));
      list.classList.toggle("bw-few", names.length <= FEW_TERMS);
    });
    sort.value = link.get("sort");
    adjust(head, scene);
    list.classList.toggle("bw-long", given.intervalLength > LONG_INTERVAL);
    list.style.setProperty("--count", `${scene.picture.fan ? FEW_TERMS : names.length}`);
    list.style.setProperty("--interval", `${0.9 * given.intervalLength}ch`);
    rearrange([names, given.sections, order, given.before, given.after], () =>
      arrange(given, order),
    );
    for (const [place, row] of rows.entries()) row.draw(given, place, scene);
    follow([names, order, scene.picture.term], revealSelected);
  }

  return { element, draw, stop: () => resized.disconnect() };
}
