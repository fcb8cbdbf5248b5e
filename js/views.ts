/** The tabs, and the area that they share. Its height is fixed, so nothing jumps. */

import { stack } from "./coverage";
import { along, assign, button, div, html, uniqueName, whenChanged, write } from "./dom";
import { chart, legend, plot, ticks } from "./figure";
import { type Link, type Panel, type Picture, type Scene, SIZE } from "./frame";
import { stage } from "./step";

const TABS = ["distribution", "coverage", "convergence", "diagnostics", "data"];
const COVERAGE_KEY =
  "Below: misses with the truth under and over the interval, and the share covered.";

/** The part of the axis to colour. Bars that are single values are coloured whole. */
function shaded({ picture, row, level }: Scene): [number, number] {
  if (picture.t || !row?.spans) return [0, row?.reason ? 0 : SIZE];
  const [low, high] = [row.spans.low[level], row.spans.high[level]];
  if (!picture.lattice) return [low - 20 * Number(low === high), high + 20 * Number(low === high)];
  const [first, step] = picture.lattice;
  return [
    first + step * (Math.ceil((low - 1 - first) / step) - 0.5),
    first + step * (Math.floor((high + 1 - first) / step) + 0.5),
  ];
}

function tabStrip(link: Link, area: HTMLElement) {
  const element = assign(div("tabs"), { role: "tablist", "aria-label": "Views" });
  const rebuild = whenChanged();
  let names: string[] = [];
  let tabs: HTMLButtonElement[] = [];
  element.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    const next = tabs.at((names.indexOf(link.get("tab")) + move) % tabs.length);
    next?.focus();
    next?.click();
  };

  function draw({ controls, tab }: Scene): void {
    names = TABS.filter((name, place) => !place || name === tab || controls.show.includes(name));
    element.hidden = names.length < 2;
    rebuild(names, () => {
      tabs = names.map((name) =>
        button(name[0].toUpperCase() + name.slice(1), () => link.set("tab", name), {
          role: "tab",
          id: uniqueName(),
          "aria-controls": area.id,
        }),
      );
      element.replaceChildren(...tabs);
    });
    for (const [place, own] of tabs.entries()) {
      const open = names[place] === tab;
      assign(own, { "aria-selected": String(open), tabindex: open ? 0 : -1 });
      if (open) assign(area, { role: !element.hidden && "tabpanel", "aria-labelledby": own.id });
    }
  }

  return { element, draw };
}

export function views(link: Link) {
  const stepper = stage();
  const [bars, others, scale] = [div("bars"), div("panel"), div("rows-scale")];
  const histogram = div("histogram", bars, stepper.element);
  const alert = html("div", { class: "bw-error", role: "alert" });
  const area = assign(div("view", histogram, others, alert, scale), { id: uniqueName() });
  const strip = tabStrip(link, area);
  const restep = whenChanged();
  let drawn: Picture | undefined;
  let latest: Picture;
  let falling = false;
  let drawnPanel: Panel | undefined | null = null;
  let intervals: SVGElement | undefined;

  function drawBars(): void {
    if (drawn === latest || (falling && drawn)) return;
    drawn = latest;
    bars.replaceChildren(legend(latest.histogram), plot(latest.histogram));
  }

  function drawPanel(scene: Scene): void {
    const panel = scene.picture.panel?.tab === scene.tab ? scene.picture.panel : undefined;
    if (panel !== drawnPanel) {
      drawnPanel = panel;
      const figures = panel?.figures.map(panel.coverage ? plot : chart) ?? [];
      const caption = `${panel?.caption ?? "…"} ${panel?.coverage ? COVERAGE_KEY : ""}`;
      others.replaceChildren(div(panel?.coverage ? "stack" : "charts", ...figures));
      others.append(assign(div("caption", caption), { title: caption }));
    }
    intervals?.remove();
    intervals = panel?.coverage && stack(panel.coverage, scene);
    if (intervals) others.querySelector(".bw-area")?.prepend(intervals);
  }

  function draw(scene: Scene, error: string | undefined): void {
    const { step, seed, n, term } = scene.picture;
    latest = scene.picture;
    strip.draw(scene);
    write(alert, error ?? "");
    alert.hidden = !error;
    histogram.hidden = Boolean(error) || scene.tab !== "distribution";
    const { population, show } = scene.controls;
    bars.classList.toggle(
      "bw-keyed",
      Boolean(latest.t || (population && show.includes("overlays"))),
    );
    others.hidden = Boolean(error) || scene.tab === "distribution";
    // Where the histogram is not there to lend the rows its axis, they get their own.
    const lent = scene.tab === "coverage" || (scene.tab === "distribution" && !latest.t);
    scale.hidden = lent || Boolean(error) || !scene.controls.rows;
    if (!scale.hidden) scale.replaceChildren(ticks(latest.axis));
    restep([step?.number, step?.at, seed, n, term], () => {
      if (step && drawn && drawn.count !== step.number - 1) drawn = undefined;
      falling = Boolean(step);
      stepper.play(step, () => {
        falling = false;
        drawBars();
      });
    });
    histogram.classList.toggle("bw-stepping", Boolean(step?.dots.length));
    drawBars();
    const [low, high] = shaded(scene);
    histogram.style.setProperty("--shade", `inset(0 ${along(SIZE - high)} 0 ${along(low)})`);
    if (!others.hidden) drawPanel(scene);
  }

  return { strip: strip.element, area, draw };
}
