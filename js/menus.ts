/** The menus, and the line of code that reproduces the card. */

import { button, div, html, span, whenChanged, write } from "./dom";
import type { Controls, Link } from "./frame";

export function menus(link: Link) {
  const element = div("menus");
  const rebuild = whenChanged();
  let selects: HTMLSelectElement[] = [];
  let drawn: Controls | undefined;

  function draw(controls: Controls): void {
    if (controls === drawn) return;
    drawn = controls;
    element.hidden = !controls.menus.length;
    rebuild(
      controls.menus.map((menu) => menu.name),
      () => {
        selects = controls.menus.map(({ name, label }) => {
          const select = html("select", { "aria-label": label });
          select.onchange = () => link.ask("menu", name, select.selectedIndex);
          return select;
        });
        element.replaceChildren(
          ...selects.map((select, place) =>
            html("label", {}, span("menu-name", controls.menus[place].label), select),
          ),
        );
      },
    );
    for (const [place, { options, chosen }] of controls.menus.entries()) {
      selects[place].replaceChildren(...options.map((option) => html("option", {}, option)));
      selects[place].selectedIndex = chosen;
    }
  }

  return { element, draw };
}

export function codeLine() {
  const code = html("code");
  const copy = button("Copy", async () => {
    // Selected too, for pages that are not allowed the clipboard.
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard?.writeText(code.textContent ?? "").then(
      () => write(copy, "Copied"),
      () => {},
    );
  });
  const element = div("code", code, copy);

  function draw(text = ""): void {
    element.hidden = !text;
    if (text !== code.textContent) write(copy, "Copy");
    write(code, text);
  }

  return { element, draw };
}
