/** Draws any figure that Python describes. Shapes stretch with the cell; strokes and text do not. */

import { assign, cssPercent, div, html, placeAt, span, svg } from "./dom";
import { type Axis, type Figure, type Mark, SIZE } from "./frame";

export function layer(marks: Mark[]): SVGElement {
  const paths = marks.flatMap((mark) =>
    // Faint lines are drawn apart, so that they darken where they cross.
    (mark.opacity < 0.5 && mark.stroke ? mark.path.split(/(?=M)/) : [mark.path]).map((d) =>
      svg("path", {
        d,
        class: `bw-${mark.tone} ${mark.stroke ? "bw-stroked" : "bw-filled"}`,
        "stroke-width": mark.stroke,
        "stroke-dasharray": mark.dashed && "4 5",
        opacity: mark.opacity,
      }),
    ),
  );
  return svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none" }, ...paths);
}

/** Names, such as those of arms, are shortened where numbers would be thinned out. */
function namedTicks({ ticks: named }: Axis): HTMLElement {
  const room = named.length > 1 ? named[1][0] - named[0][0] : SIZE;
  const marks = named.map(([place, text]) => {
    const tick = placeAt(assign(span("tick", text), { title: text }), place);
    tick.style.maxWidth = `calc(${cssPercent(room)} - 2px)`;
    return tick;
  });
  return div("ticks bw-named", ...marks);
}

export function ticks(axis: Axis): HTMLElement {
  if (axis.ticks.some(([, text]) => text.includes("\n"))) return namedTicks(axis);
  const longest = Math.max(0, ...axis.ticks.map(([, text]) => text.length));
  const spacing = axis.ticks.length > 2 ? axis.ticks[1][0] - axis.ticks[0][0] : SIZE;
  const zero = axis.ticks.findIndex(([, text]) => Number.parseFloat(text) === 0);
  const marks = axis.ticks.map(([place, text], number) => {
    const tick = span("tick", text);
    // Text near an end is moved inward, so that no sign or digit is cut off.
    const inset = `${Math.max(0, 0.47 * text.length - 1)}ch`;
    tick.style.left = `clamp(${inset}, ${cssPercent(place)}, 100% - ${inset})`;
    // Every second tick shrinks to nothing once the axis is too short for them all.
    const needed = ((longest + 1) * SIZE) / Math.max(1, spacing);
    if ((number - Math.max(0, zero)) % 2) tick.style.maxWidth = `calc((100% - ${needed}ch) * 999)`;
    return tick;
  });
  return div("ticks", ...marks);
}

export function yTicks(axis: Axis): HTMLElement {
  const longest = Math.max(0, ...axis.ticks.map(([, text]) => text.length));
  const marks = axis.ticks.map(([place, text]) => {
    const tick = span("tick", text);
    tick.style.top = cssPercent(SIZE - place);
    return tick;
  });
  return html("div", { class: "bw-y-ticks", style: `width:${longest + 1}ch` }, ...marks);
}

/** Each label is centred on its place if it can be, and pushed aside by its neighbours if not. */
function labels(figure: Figure): HTMLElement {
  let before = "0%";
  const parts = figure.labels
    .toSorted((a, b) => a.x - b.x)
    .flatMap(({ x, text, tone }) => {
      const half = `${0.46 * text.length + 0.5}ch`;
      const gap = html("i", {
        style: `flex-basis:max(0px,${cssPercent(x)} - ${half} - ${before})`,
      });
      before = `max(${cssPercent(x)} + ${half},${before} + 2*${half})`;
      return [gap, html("span", { class: `bw-${tone}`, style: `width:calc(2*${half})` }, text)];
    });
  return div("labels", ...parts);
}

export function legend(figure: Figure): HTMLElement {
  const keys = figure.marks
    .filter((mark) => mark.name)
    .map((mark) => {
      const shape = mark.dashed ? "dashed" : (mark.kind ?? "line");
      return span("key", html("i", { class: `bw-${mark.tone}`, "data-shape": shape }), mark.name);
    });
  return div("legend", ...keys);
}

/** The marks, with labels above and ticks below. `inside` marks get a layer of their own. */
export function plot(figure: Figure): HTMLElement {
  const split = figure.marks.findIndex((mark) => mark.tone === "inside");
  const { marks } = figure;
  const layers =
    split < 0
      ? [layer(marks)]
      : [
          layer(marks.slice(0, split)),
          assign(layer([marks[split]]), { class: "bw-shade" }),
          layer(marks.slice(split + 1)),
        ];
  const drawing = div("plot", labels(figure), div("area", ...layers), ticks(figure.x));
  return assign(drawing, { role: "img", "aria-label": figure.title });
}

/** A plot that stands alone, with its title, legend and both axes. */
export function chart(figure: Figure): HTMLElement {
  const body = plot(figure);
  const rules = figure.y.ticks.map(([place]) => placeAt(div("gridline"), 0, SIZE - place));
  body.querySelector(".bw-area")?.prepend(...rules, yTicks(figure.y));
  body.style.marginLeft = `${Math.max(0, ...figure.y.ticks.map(([, t]) => t.length)) + 1.5}ch`;
  body.append(div("axis-title", figure.x.title));
  const head = div("chart-head", span("chart-title", figure.title), legend(figure));
  const element = div("chart", head, body);
  if (figure.beside) {
    element.classList.add("bw-beside");
    element.style.flexGrow = String(figure.beside / (1 - figure.beside));
  }
  return element;
}
