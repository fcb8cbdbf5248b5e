/** One row for each method, on the histogram's axis: legend, toggle and table in one. */

import { sharesOf } from "./coverage";
import { assign, button, div, html, onlyOnChange, placeAt, span, uniqueName, write } from "./dom";
import { ticks } from "./figure";
import { type Link, type Row, type Scene, type Shares, SIZE } from "./frame";
import { intervalBar, LONG_INTERVAL, stretch } from "./track";

/** The longest bar of misses, which leaves space for its figure. */
const LONGEST_MISSES = 0.3 * SIZE;

const asPercent = (share: number) => `${(100 * share).toFixed(1)}%`;

/** What the rows have in common on the Coverage tab. */
interface MissScale {
  /** The share that should miss on each side. */
  aim: number;
  /** The share that the longest bar stands for. */
  most: number;
  /** Whether some method had samples with no interval. */
  someLack: boolean;
}

function missScale(scene: Scene): MissScale | undefined {
  if (scene.tab !== "coverage" || !scene.picture.panel?.coverage) return undefined;
  const all = scene.picture.rows.map((row) => sharesOf(scene, row.name) ?? [0, 0, 0, 0]);
  const aim = (1 - scene.picture.levels[scene.level]) / 2;
  const most = Math.max(2 * aim, ...all.flatMap(([, below, above]) => [below, above]));
  return { aim, most, someLack: all.some((shares) => shares[3] > 0) };
}

/** Bars that point the way the missing intervals lie: left for those that are too low. */
function missBars() {
  const sides = [-1, 1].map((sign) => ({
    sign,
    bar: span("misses"),
    tick: span("aim"),
    rate: span("rate"),
  }));
  const element = span("miss-bars", ...sides.flatMap(({ bar, tick, rate }) => [bar, tick, rate]));

  function draw([, truthBelow, truthAbove]: Shares, { aim, most }: MissScale): void {
    for (const { sign, bar, tick, rate } of sides) {
      const share = sign < 0 ? truthAbove : truthBelow;
      const position = (part: number) => SIZE / 2 + (sign * LONGEST_MISSES * part) / most;
      stretch(bar, Math.min(position(share), SIZE / 2), Math.max(position(share), SIZE / 2));
      placeAt(tick, position(aim));
      placeAt(rate, position(Math.max(share, aim)));
      rate.style.translate = sign < 0 ? "-100% -50%" : "0 -50%";
      write(rate, asPercent(share));
    }
  }

  return { element, draw };
}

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
  const [bar, misses] = [intervalBar(), missBars()];
  const halos = [span("halo"), span("halo")];
  const [centreLine, lacking] = [span("rule"), span("lacking")];
  const element = html(
    "label",
    { class: "bw-row" },
    span("name", radio, label),
    span("track", centreLine, ...halos, bar.element, misses.element, remark),
    span("figures", lacking, value),
  );

  /** These two return the row's remark. */
  function drawInterval(row: Row, { picture, level }: Scene): string {
    bar.draw(row.spans, level);
    placeAt(centreLine, picture.at).hidden = false;
    [row.spans?.low, row.spans?.high].forEach((endpoints, side) => {
      const radius = row.halos?.[side][level] ?? 0;
      halos[side].hidden = !endpoints || !radius;
      if (endpoints) stretch(halos[side], endpoints[level] - radius, endpoints[level] + radius);
    });
    write(value, row.spans?.text[level] ?? "");
    if (row.done === undefined || (row.spans && !radio.checked)) return "";
    return radio.checked ? `Computing… ${Math.floor(100 * row.done)}%` : "Select to compute";
  }

  function drawCoverage(scene: Scene, scale: MissScale): string {
    const shares = sharesOf(scene, name);
    write(value, shares ? asPercent(shares[0]) : "");
    if (!shares) return "Not simulated";
    misses.draw(shares, scale);
    write(lacking, asPercent(shares[3]));
    lacking.hidden = !scale.someLack;
    placeAt(centreLine, SIZE / 2).hidden = misses.element.hidden = false;
    return "";
  }

  function draw(row: Row, scene: Scene, failed: boolean, scale?: MissScale, above?: Row): void {
    radio.checked = link.get("method") === name;
    radio.disabled = Boolean(row.reason) && !radio.checked && !failed;
    element.title =
      row.reason ?? (row.used && row.used !== label ? `${row.used}. ` : "") + row.hint;
    for (const part of [centreLine, bar.element, ...halos, misses.element, lacking])
      part.hidden = true;
    if (failed) write(value, "");
    const text = failed ? "" : scale ? drawCoverage(scene, scale) : drawInterval(row, scene);
    // A method that fails on this sample may still have been simulated on others.
    const refusal = misses.element.hidden ? row.reason : undefined;
    const reason = refusal && refusal === above?.reason ? "As above" : refusal;
    write(remark, failed ? "" : (reason ?? text));
    if (refusal) centreLine.hidden = true;
  }

  return { element, draw };
}

export function methods(link: Link, redraw: () => void) {
  const list = assign(div("method-list"), { role: "radiogroup", "aria-label": "Interval method" });
  let unfolded = false;
  const more = button("More methods", () => {
    unfolded = !unfolded;
    redraw();
  });
  more.className = "bw-link bw-unfold";
  const [scale, heading] = [span("scale"), span("figures")];
  const element = div("methods", div("row bw-headings", span("name", more), scale, heading), list);
  const group = uniqueName();
  const [rebuild, relabel] = [onlyOnChange(), onlyOnChange()];
  let rows: ReturnType<typeof methodRow>[] = [];

  function drawHeadings({ picture }: Scene, failed: boolean, misses?: MissScale): void {
    relabel([failed, misses?.someLack ?? picture.axis], () => {
      const sides = div("sides", span("side-name", "← Too low"), span("side-name", "Too high →"));
      scale.replaceChildren(failed ? "" : misses ? sides : ticks(picture.axis));
      heading.replaceChildren(
        misses?.someLack ? span("lacking", "No interval") : "",
        misses ? span("value", "Covers") : "",
      );
    });
  }

  function draw(scene: Scene, failed: boolean): void {
    const { rows: given, intervalLength } = scene.picture;
    element.hidden = !scene.controls.rows;
    rebuild(
      given.map((row) => row.name),
      () => {
        rows = given.map((row) => methodRow(link, group, row));
        list.replaceChildren(...rows.map((row) => row.element));
      },
    );
    const misses = missScale(scene);
    drawHeadings(scene, failed, misses);
    assign(more, { hidden: !given.some((row) => row.folded), "aria-expanded": String(unfolded) });
    let above: Row | undefined;
    for (const [place, row] of given.entries()) {
      rows[place].draw(row, scene, failed, misses, above);
      rows[place].element.hidden = row.folded && !unfolded && row !== scene.row;
      if (!rows[place].element.hidden) above = row;
    }
    // The histogram lines up with the rows, so their parent holds the widths of the columns.
    const long = intervalLength > LONG_INTERVAL && !misses;
    const figures = misses ? (misses.someLack ? 18 : 8) : long ? 21 : 0.9 * intervalLength;
    const names = Math.max(12.5, ...given.map((row) => 0.85 * row.label.length + 3));
    element.classList.toggle("bw-long", long);
    element.parentElement?.style.setProperty("--figures", `${Math.max(8, figures)}ch`);
    element.parentElement?.style.setProperty("--names", `${names}ch`);
  }

  return { element, draw };
}
