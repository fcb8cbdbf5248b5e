/** Past the data, the width to expect. It covers the whole result, so it cannot pass for one. */

import { assign, button, div, placeAt, span, write } from "./dom";
import { chart } from "./figure";
import type { Controls, Figure, Link, Picture } from "./frame";

export function projection(link: Link, redraw: () => void) {
  /** The size that the slider stands at, if that is past the data. Python never hears of it. */
  let size: number | undefined;
  let allRows = 0;
  let drawn: Figure | null | undefined;
  const [text, caption, picture] = [span("projected"), div("caption"), div("charts")];
  const label = span("projected-width");
  const marker = div("projected-point", label);
  const back = button("Back to the data", () => choose(allRows), { class: "bw-link" });
  const head = div("projection-head", span("badge", "Projection"), text, back);
  const element = assign(div("projection", head, picture, caption), {
    role: "region",
    "aria-label": "Projection",
  });
  text.ariaLive = "polite";

  function choose(chosen: number): void {
    size = chosen > allRows ? chosen : undefined;
    link.set("n", Math.min(chosen, allRows));
    redraw();
  }

  /** Returns the size past the data, if the slider stands at one. */
  function draw(offered: Controls, latest: Picture | undefined, failed: boolean) {
    allRows = offered.n[offered.n.length - 1];
    if (failed || link.get("n") !== allRows || !offered.projected?.includes(size ?? 0)) {
      size = undefined;
    }
    element.hidden = size === undefined;
    if (element.hidden) return size;
    const known = latest?.projection;
    const point = known?.points.find((each) => each.size === size);
    if (drawn !== known?.figure) {
      drawn = known?.figure;
      picture.replaceChildren(...(drawn ? [chart(drawn)] : []));
      picture.querySelector(".bw-area")?.append(marker);
    }
    write(text, point?.text ?? "");
    write(caption, known?.caption ?? "The projection follows once all the data are resampled.");
    write(label, point?.label ?? "");
    if (point) placeAt(marker, point.at[0], point.at[1]);
    return size;
  }

  return { element, choose, draw };
}
