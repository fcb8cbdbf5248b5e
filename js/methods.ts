/** One row for each method, on the histogram's axis: legend, toggle and table in one. */

import { sharesOf } from "./coverage";
import { assign, at, div, html, span, uniqueName, whenChanged, write } from "./dom";
import { type Link, type Row, type Scene, SIZE } from "./frame";
import { bar, stretch } from "./track";

const tenths = (share: number) => `${(100 * share).toFixed(1)}%`;

function methodRow(link: Link, group: string, { name, label }: Row) {
  const value = assign(span("value"), { id: uniqueName() });
  const remark = assign(span("remark"), { id: uniqueName() });
  const radio = html("input", {
    type: "radio",
    name: group,
    "aria-label": label,
    "aria-describedby": `${value.id} ${remark.id}`,
  });
  radio.onchange = () => link.set("method", name);
  const used = span("used");
  const interval = bar();
  const halos = [span("halo"), span("halo")];
  const misses = [span("misses"), span("misses")];
  const aims = [span("aim"), span("aim")];
  const rates = [span("rate"), span("rate")];
  const coverageParts = [...misses, ...aims, ...rates];
  const rule = span("rule");
  const track = span("track", rule, ...halos, interval.element, ...coverageParts, remark);
  const element = html(
    "label",
    { class: "bw-row" },
    span("name", radio, label, used),
    track,
    value,
  );

  function drawInterval(row: Row, { picture, level }: Scene): string {
    interval.draw(row.spans, level);
    at(rule, picture.at).hidden = false;
    [row.spans?.low, row.spans?.high].forEach((ends, side) => {
      const reach = row.halos?.[side][level] ?? 0;
      halos[side].hidden = !ends || !reach;
      if (ends) stretch(halos[side], ends[level] - reach, ends[level] + reach);
    });
    write(value, row.spans?.text[level] ?? "");
    if (row.done === undefined || (row.spans && !radio.checked)) return "";
    return radio.checked ? `Computing… ${Math.floor(100 * row.done)}%` : "Select to compute";
  }

  function drawCoverage(scene: Scene): string {
    const shares = sharesOf(scene, name);
    write(value, shares ? tenths(shares[0]) : "");
    if (!shares) return "Not simulated";
    const aim = (1 - scene.picture.levels[scene.level]) / 2;
    const full = Math.min(0.5, 2 * aim + 0.1);
    const reach = (share: number) => 0.36 * SIZE * Math.min(1, share / full);
    for (const [side, sign] of [-1, 1].entries()) {
      const [end, mark] = [shares[1 + side], aim].map((share) => SIZE / 2 + sign * reach(share));
      stretch(misses[side], Math.min(end, SIZE / 2), Math.max(end, SIZE / 2));
      at(aims[side], mark);
      at(rates[side], side ? Math.max(end, mark) : Math.min(end, mark));
      rates[side].style.translate = side ? "0 -50%" : "-100% -50%";
      write(rates[side], tenths(shares[1 + side]));
    }
    at(rule, SIZE / 2);
    for (const part of [rule, ...coverageParts]) part.hidden = false;
    return "";
  }

  function draw(row: Row, scene: Scene, failed: boolean, above?: Row): void {
    radio.checked = link.get("method") === name;
    radio.disabled = Boolean(row.reason) && !radio.checked && !failed;
    element.title = row.reason ?? row.hint;
    write(used, row.used === label || failed ? "" : row.used);
    for (const part of [rule, interval.element, ...halos, ...coverageParts]) part.hidden = true;
    const covering = scene.tab === "coverage" && scene.picture.panel?.coverage;
    if (failed) write(value, "");
    const text = failed ? "" : covering ? drawCoverage(scene) : drawInterval(row, scene);
    const reason = row.reason && row.reason === above?.reason ? "As above" : row.reason;
    write(remark, failed ? "" : (reason ?? text));
    if (row.reason) rule.hidden = true;
  }

  return { element, draw };
}

export function methods(link: Link) {
  const element = assign(div("methods"), { role: "radiogroup", "aria-label": "Interval method" });
  const group = uniqueName();
  const rebuild = whenChanged();
  let rows: ReturnType<typeof methodRow>[] = [];

  function draw(scene: Scene, failed: boolean): void {
    const given = scene.picture.rows;
    element.hidden = !scene.controls.rows;
    rebuild(
      given.map((row) => row.name),
      () => {
        rows = given.map((row) => methodRow(link, group, row));
        element.replaceChildren(...rows.map((row) => row.element));
      },
    );
    for (const [place, row] of rows.entries())
      row.draw(given[place], scene, failed, given[place - 1]);
  }

  return { element, draw };
}
