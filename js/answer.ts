/** The top of the card: what was estimated, the estimate, its interval, and the test. */

import { assign, div, html, percent, span, write } from "./dom";
import type { Link, Scene } from "./frame";

const LONG = 14;

export function answer(link: Link) {
  const title = span("title");
  const sample = span("sample");
  const estimate = span("estimate");
  const interval = span("interval");
  const method = span("method");
  const spread = span("spread");
  const p = span("p");
  const field = html("input", { type: "text", "aria-label": "Null value", maxlength: 64 });
  field.oninput = () => link.set("null", field.value.trim() || null);
  const fixed = span("fixed");
  const test = html("label", { class: "bw-test" }, "Null", field, fixed, p);
  const status = assign(div("answer", estimate, " ", span("range", interval, " ", method)), {
    role: "status",
  });
  const element = div(
    "head",
    div("subject", title, " ", sample),
    div("headline", status, div("aside", spread, test)),
  );
  let given: unknown;

  function draw({ picture, controls, level, row }: Scene, failed: boolean): void {
    write(title, picture.title);
    write(sample, failed ? "" : `·\u00a0${picture.sample}`);
    status.classList.toggle("bw-long", picture.estimate.length > LONG);
    status.ariaBusy = String(picture.busy && !failed);
    write(estimate, failed ? "–" : picture.estimate);
    const text = row?.spans?.text[level] ?? (row?.reason ? "No interval" : "…");
    write(interval, failed ? "" : text);
    write(method, failed ? "" : `${percent(picture.levels[level])} ${row?.used ?? ""}`);
    write(spread, failed ? "" : picture.spread);

    const editable = controls.show.includes("null");
    test.hidden = !editable && !picture.null.text;
    field.hidden = !editable;
    write(fixed, editable ? "" : picture.null.text);
    if (given !== link.get("null") && !field.matches(":focus")) {
      given = link.get("null");
      field.value = String(given ?? "");
    }
    field.placeholder = given == null ? picture.null.text || "value" : "value";
    field.ariaInvalid = String(Boolean(picture.null.advice));
    write(p, failed ? "" : picture.null.advice || (row?.p ?? ""));
  }

  return { element, draw };
}
