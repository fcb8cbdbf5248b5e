/** The top of the card: what was estimated, the estimate, its interval, and the test. */

import { assign, div, html, percent, span, write } from "./dom";
import type { Link, Picture, Scene, Traits } from "./frame";

/** An answer of more characters than this is set smaller. */
const LONG_ANSWER = 36;
const SHORTEST_FIELD = 8;

/** The null as the field shows it: a share is written as the card writes its other values. */
function nullText(given: Traits["null"], { percent: suffix }: Picture["null"]): string {
  if (typeof given !== "number") return given ?? "";
  if (suffix) return percent(given).replace("%", suffix);
  return Math.abs(given) >= 1e4 && Math.abs(given) < 1e21
    ? given.toLocaleString("en-US", { maximumFractionDigits: 20 })
    : String(given);
}

export function answer(link: Link) {
  const [title, sample] = [span("title"), span("sample")];
  const [estimate, interval, method] = [span("estimate"), span("interval"), span("method")];
  const [arms, spread, p, fixedNull] = [span("arms"), span("spread"), span("p"), span("fixed")];
  const field = html("input", { type: "text", "aria-label": "Null", maxlength: 64 });
  field.oninput = () => link.set("null", field.value.trim() || null);
  const test = html("label", { class: "bw-test" }, "Null", field, fixedNull, p);
  const status = assign(div("answer", estimate, " ", span("range", interval, " ", method)), {
    role: "status",
  });
  const subject = div("subject", title, " ", sample);
  const headline = div("headline", status, div("aside", div("facts", arms, spread), test));

  function drawNull({ picture, controls, row }: Scene, failed: boolean): void {
    const editable = controls.show.includes("null");
    const given = link.get("null");
    test.hidden = !editable && !picture.null.text;
    field.hidden = !editable;
    write(fixedNull, editable ? "" : picture.null.text);
    if (!field.matches(":focus")) field.value = nullText(given, picture.null);
    field.placeholder = given == null ? picture.null.text || "value" : "value";
    field.style.width = `calc(${Math.max(SHORTEST_FIELD, picture.estimate.length + 1)}ch + 16px)`;
    field.ariaInvalid = String(Boolean(picture.null.advice));
    write(p, failed ? "" : picture.null.advice || (row?.p ?? ""));
  }

  function draw(scene: Scene, failed: boolean): void {
    const { picture, level, row } = scene;
    write(title, picture.title);
    write(sample, failed ? "" : `·\u00a0${picture.sample}`);
    const length = picture.estimate.length + picture.intervalLength;
    status.classList.toggle("bw-long", length > LONG_ANSWER);
    status.ariaBusy = String(picture.busy && !failed);
    write(estimate, failed ? "–" : picture.estimate);
    const text = row?.spans?.text[level] ?? (row?.reason ? "No interval" : "…");
    write(interval, failed ? "" : text);
    const confidence = percent(picture.levels[level]) + (picture.together ? " simultaneous" : "");
    write(method, failed ? "" : `${confidence} ${row?.used ?? ""}`);
    write(arms, failed ? "" : picture.arms.map((arm) => arm.join(" ")).join(" vs "));
    write(spread, failed ? "" : picture.spread);
    drawNull(scene, failed);
  }

  return { subject, headline, draw };
}
