/** Terms along a number or a date: lines with their bands. A click or an arrow key picks a point. */

import type { AdjustSwitch } from "./adjust";
import { assign, div, html, onlyOnChange, percent, placeAt, span, write } from "./dom";
import { chart, layer } from "./figure";
import { type Band, type CurvePanel, type Link, type Mark, type Scene, SIZE } from "./frame";

const BAND_OPACITY = 0.24;

interface Point {
  term: string;
  x: number;
  y: number;
  line: number;
}

/** The outline of a band at a level between two of its knots. It breaks at a missing endpoint. */
function outline(x: number[], band: Band, knot: number, steps: boolean): string {
  const [before, after, share] = [band[Math.floor(knot)], band[Math.ceil(knot)], knot % 1];
  const runs: [string[], string[]][] = [[[], []]];
  for (const place of x.keys()) {
    const ends = [0, 1].map((side) => {
      const [a, b] = [before[side][place], after[side][place]];
      return a === null || b === null ? null : SIZE - Math.round(a + share * (b - a));
    });
    if (ends.includes(null)) runs.push([[], []]);
    else
      for (const at of x.slice(place, place + (steps ? 2 : 1)))
        for (const side of [0, 1]) runs[runs.length - 1][side].push(`${at} ${ends[side]}`);
  }
  return runs.map(([low, high]) => (low.length ? `M${[...low, ...high.reverse()]}Z` : "")).join("");
}

function pointsOf(panel: CurvePanel, saved: string[] | undefined): Point[] {
  const points = panel.lines.flatMap(({ terms, x, y }, line) =>
    terms.map((term, place) => ({ term, x: x[place], y: y[place] ?? 0, line })),
  );
  return saved ? points.filter(({ term }) => saved.includes(term)) : points;
}

const closest = (points: Point[], distance: (point: Point) => number): Point | undefined =>
  points.toSorted((a, b) => distance(a) - distance(b))[0];

export function curves(link: Link, adjust: AdjustSwitch) {
  const kind = span("band-name");
  const chooser = html("select", { "aria-label": "Curve" });
  const head = div("side-head", html("label", { class: "bw-sort" }, chooser), kind);
  const [arms, holder] = [div("arm-curves"), div("curve")];
  const [moving, cursor, dot] = [div("moving"), div("cursor"), div("cursor-dot")];
  const picker = assign(div("picker", cursor, dot), {
    role: "slider",
    tabindex: 0,
    "aria-label": "Point",
    "aria-valuemin": 1,
  });
  const element = div("curves", head, arms, holder);
  const [redraw, relist] = [onlyOnChange(), onlyOnChange()];
  let points: Point[] = [];
  let selected: Point | undefined;

  function pick(point: Point | undefined): void {
    if (point && point.term !== selected?.term) link.set("term", point.term);
  }

  function pickAt({ clientX, clientY }: PointerEvent): void {
    const box = picker.getBoundingClientRect();
    const across = ({ x }: Point) => Math.abs(box.left + (x * box.width) / SIZE - clientX);
    const up = ({ y }: Point) => Math.abs(box.bottom - (y * box.height) / SIZE - clientY);
    // Each line offers its point under the pointer, and the height decides between the lines.
    const offered = [...new Set(points.map(({ line }) => line))].flatMap((line) => {
      const own = points.filter((point) => point.line === line);
      return closest(own, across) ?? [];
    });
    pick(closest(offered, (point) => Math.hypot(across(point), up(point))));
  }

  picker.onpointerdown = (event) => {
    picker.setPointerCapture(event.pointerId);
    pickAt(event);
  };
  picker.onpointermove = (event) => picker.hasPointerCapture(event.pointerId) && pickAt(event);
  picker.onkeydown = (event) => {
    const from = selected;
    if (!from) return;
    const own = points.filter(({ line }) => line === from.line);
    const along = (step: number) =>
      own[Math.min(Math.max(own.indexOf(from) + step, 0), own.length - 1)];
    const onLine = (step: number) =>
      closest(
        points.filter(({ line }) => line === from.line + step),
        ({ x }) => Math.abs(x - from.x),
      );
    const moves: Record<string, Point | undefined> = {
      ArrowLeft: along(-1),
      ArrowRight: along(1),
      PageDown: along(-10),
      PageUp: along(10),
      Home: own[0],
      End: own.at(-1),
      ArrowUp: onLine(-1),
      ArrowDown: onLine(1),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    pick(moves[event.key]);
  };

  function drawCharts(panel: CurvePanel): void {
    const focused = picker.matches(":focus");
    const drawn = chart(panel.figure);
    const [plot, area] = [".bw-plot", ".bw-area"].map((name) => drawn.querySelector(name));
    // An image's contents are hidden from screen readers, and this one holds a control.
    plot?.setAttribute("role", "group");
    area?.querySelector("svg")?.before(moving);
    area?.append(picker);
    holder.replaceChildren(drawn);
    arms.replaceChildren(...(panel.arms ? [chart(panel.arms)] : []));
    const plots = [...element.querySelectorAll<HTMLElement>(".bw-plot")];
    const margin = `max(${plots.map(({ style }) => style.marginLeft)})`;
    for (const { style } of plots) style.marginLeft = margin;
    if (focused) picker.focus({ preventScroll: true });
  }

  function drawCursor(): void {
    const own = points.filter(({ line }) => line === selected?.line);
    placeAt(cursor, selected?.x ?? 0);
    placeAt(dot, selected?.x ?? 0, SIZE - (selected?.y ?? 0));
    assign(picker, {
      "aria-valuemax": own.length,
      "aria-valuenow": selected ? own.indexOf(selected) + 1 : 1,
      "aria-valuetext": selected?.term ?? "",
    });
  }

  function draw(scene: Scene): void {
    const { picture, level } = scene;
    const given = picture.curves;
    element.hidden = !given;
    if (!given) return;
    // The cursor follows the trait, so that it does not wait for Python.
    const every = given.panels.map((panel) => pointsOf(panel, given.saved));
    const named = (name: string | null) => every.flat().find(({ term }) => term === name);
    selected = named(link.get("term")) ?? named(picture.term) ?? every[0][0];
    const number = every.findIndex((own) => selected && own.includes(selected));
    const panel = given.panels[number];
    points = every[number];
    const titles = given.panels.map(({ figure }) => figure.title);
    relist(titles, () => chooser.replaceChildren(...titles.map((title) => new Option(title))));
    chooser.selectedIndex = number;
    chooser.onchange = () =>
      pick(closest(every[chooser.selectedIndex], ({ x }) => Math.abs(x - (selected?.x ?? 0))));
    (chooser.parentNode as HTMLElement).hidden = titles.length < 2;
    adjust(head, scene);
    redraw([panel.figure, panel.arms], () => drawCharts(panel));

    const bands = given.bands[link.get("method")]?.[number];
    const settled = given.resampled[number].length ? Math.sqrt(picture.count / picture.goal) : 1;
    const areas = (bands ?? []).map((band, place): Mark => {
      const { x, tone } = panel.lines[place];
      const path = outline(x, band, given.knots[level], panel.steps);
      const opacity = BAND_OPACITY * (0.35 + 0.65 * settled);
      return { path, tone, stroke: 0, opacity, dashed: false, name: "" };
    });
    moving.replaceChildren(layer([...areas, ...given.resampled[number]]));
    const band = `${picture.together ? "simultaneous" : "pointwise"} band`;
    write(kind, `${percent(picture.levels[level])} ${band}`);
    drawCursor();
  }

  return { element, draw };
}
