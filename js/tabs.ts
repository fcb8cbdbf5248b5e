/** The tabs, and the area that they share. No tab changes its size, so nothing jumps. */

import { stack } from "./coverage";
import { assign, button, cssPercent, div, html, onlyOnChange, uniqueName, write } from "./dom";
import { chart, legend, plot } from "./figure";
import { type Link, type Panel, type Picture, type Scene, SIZE } from "./frame";
import { stage } from "./step";
import { testTab } from "./test";

/** Tabs that stay true when the level or the method changes. Others must wait for Python. */
const LEVEL_FREE = ["coverage", "diagnostics", "data"];

/** The part of the axis to colour: the whole bars whose median is inside the interval. */
function colouredRange({ picture, row, level }: Scene): [number, number] {
  if (picture.t || !row?.spans) return [0, row?.reason ? 0 : SIZE];
  const [low, high] = [row.spans.low[level], row.spans.high[level]];
  const inside = picture.bars.filter(([, median]) => low - 1 <= median && median <= high + 1);
  return inside.length ? [inside[0][0], inside[inside.length - 1][2]] : [0, 0];
}

function tabStrip(link: Link, area: HTMLElement) {
  const element = assign(div("tabs"), { role: "tablist", "aria-label": "Views" });
  const rebuild = onlyOnChange();
  let names: string[] = [];
  let buttons: HTMLButtonElement[] = [];
  element.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    const next = buttons.at((names.indexOf(link.get("tab")) + move) % buttons.length);
    next?.focus();
    next?.click();
  };

  function draw({ controls, tab }: Scene): void {
    names = controls.tabs.filter(
      (name, place) => !place || name === tab || controls.show.includes(name),
    );
    element.hidden = names.length < 2;
    rebuild(names, () => {
      buttons = names.map((name) =>
        button(name[0].toUpperCase() + name.slice(1), () => link.set("tab", name), {
          role: "tab",
          id: uniqueName(),
          "aria-controls": area.id,
        }),
      );
      element.replaceChildren(...buttons);
    });
    for (const [place, own] of buttons.entries()) {
      const open = names[place] === tab;
      assign(own, { "aria-selected": String(open), tabindex: open ? 0 : -1 });
      if (open) assign(area, { role: !element.hidden && "tabpanel", "aria-labelledby": own.id });
    }
  }

  return { element, draw };
}

export function tabs(link: Link) {
  const stepper = stage();
  const test = testTab(link);
  const [bars, others] = [div("bars"), div("panel")];
  const histogram = div("histogram", bars, stepper.element);
  const alert = html("div", { class: "bw-error", role: "alert" });
  const area = assign(div("view", histogram, test.element, others, alert), { id: uniqueName() });
  const strip = tabStrip(link, area);
  const onNewStep = onlyOnChange();
  let drawn: Picture | undefined;
  let latest: Picture;
  /** Whether a stepped replicate is on its way to its bar, which must not grow before it lands. */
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
      others.replaceChildren(div("charts", ...figures), div("caption", panel?.caption ?? "…"));
    }
    others.classList.toggle("bw-any-level", LEVEL_FREE.includes(scene.tab));
    intervals?.remove();
    intervals = panel?.coverage && stack(panel.coverage, scene);
    if (intervals) others.querySelector(".bw-area")?.prepend(intervals);
  }

  function draw(scene: Scene, error: string | undefined): void {
    const { step, seed, n, term, estimate } = scene.picture;
    const { population, show, rows } = scene.controls;
    latest = scene.picture;
    strip.draw(scene);
    write(alert, error ?? "");
    alert.hidden = !error;
    histogram.hidden = Boolean(error) || scene.tab !== "distribution";
    others.hidden = Boolean(error) || ["distribution", "test"].includes(scene.tab);
    test.draw(scene, !error && scene.tab === "test");
    const hasLegend = latest.t || (population && show.includes("overlays"));
    histogram.classList.toggle("bw-has-legend", Boolean(hasLegend));
    histogram.classList.toggle("bw-over-rows", rows);
    // The rows' headings carry the axis, unless the histogram is of t and so needs its own.
    histogram.classList.toggle("bw-shares-axis", rows && !latest.t);
    histogram.classList.toggle("bw-stepping", Boolean(step?.dots.length));
    onNewStep([step?.number, step?.at, seed, n, term, histogram.hidden], () => {
      if (step && drawn && drawn.count !== step.number - 1) drawn = undefined;
      falling = Boolean(step);
      stepper.play(step, estimate, () => {
        falling = false;
        drawBars();
      });
    });
    drawBars();
    const [low, high] = colouredRange(scene);
    const shade = `inset(0 ${cssPercent(SIZE - high)} 0 ${cssPercent(low)})`;
    histogram.style.setProperty("--shade", shade);
    if (!others.hidden) drawPanel(scene);
  }

  function stop(): void {
    stepper.stop();
    test.stop();
  }

  return { strip: strip.element, area, draw, stop };
}
