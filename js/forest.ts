/** Several terms, one row each. A click picks the term for the histogram. */

import { assign, at, button, div, span, whenChanged, write } from "./dom";
import { ticks } from "./figure";
import { type Forest, type Link, type Scene, SIZE } from "./frame";
import { bar } from "./track";

/** The end of a long name is often what tells it from its neighbours: its last words, if short. */
const KEPT_END = /\b.{1,12}$|.{0,8}$/su;

function termRow(link: Link, name: string) {
  const interval = bar();
  const [point, rule, value, figure] = ["point", "rule", "value", "figure"].map((part) =>
    span(part),
  );
  const element = button("", () => link.set("term", name), { class: "bw-row", title: name });
  const cut = name.search(KEPT_END);
  const label = span("label", span("term", name.slice(0, cut)), name.slice(cut));
  element.append(span("name", label, figure), span("track", rule, interval.element, point));
  element.append(value);

  function draw(forest: Forest, place: number, { picture, level }: Scene): void {
    const term = forest.terms[place];
    const spans = forest.tables[link.get("method")]?.[place];
    const text = spans?.text[level] ?? "…";
    element.ariaPressed = String(name === picture.term);
    element.ariaLabel = `${name}: ${term.text}, ${text}`;
    interval.draw(spans, level);
    at(point, term.at ?? 0).hidden = term.at === null;
    const zero = forest.null ?? -1;
    at(rule, zero).hidden = zero < 0 || zero > SIZE;
    write(figure, term.text);
    write(value, text);
  }

  return { element, draw };
}

export function forest(link: Link) {
  const list = assign(div("terms"), { role: "group", "aria-label": "Terms" });
  const [pager, scale] = [span("pager"), span("scale")];
  const element = div("forest", list, div("row", pager, scale));
  const [rebuild, rescale] = [whenChanged(), whenChanged()];
  let rows: ReturnType<typeof termRow>[] = [];

  function turn(label: string, arrow: string, term: string | null) {
    const attributes = { "aria-label": label, disabled: term === null };
    return button(arrow, () => link.set("term", term), attributes);
  }

  function draw(scene: Scene): void {
    const given = scene.picture.forest;
    element.hidden = !given;
    if (!given) return;
    const names = given.terms.map((term) => term.name);
    rebuild(names, () => {
      rows = names.map((name) => termRow(link, name));
      list.replaceChildren(...rows.map((row) => row.element));
      pager.replaceChildren();
      if (given.before !== null || given.after !== null) {
        pager.append(turn("Earlier terms", "‹", given.before), given.page);
        pager.append(turn("Later terms", "›", given.after));
      }
    });
    rescale(given.axis, () =>
      scale.replaceChildren(given.axis ? ticks(given.axis) : "Each term on its own scale"),
    );
    for (const [place, row] of rows.entries()) row.draw(given, place, scene);
    element.style.setProperty("--gutter", `${list.offsetWidth - list.clientWidth}px`);
  }

  return { element, draw };
}
