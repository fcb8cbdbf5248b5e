/** Small helpers for elements. Text only ever enters the page as text. */

import { SIZE } from "./frame";

type Attributes = Record<string, string | number | boolean>;
type Child = Node | string;

export function assign<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = assign(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

export const div = (name: string, ...children: Child[]) =>
  html("div", { class: `bw-${name}` }, ...children);

export const span = (name: string, ...children: Child[]) =>
  html("span", { class: `bw-${name}` }, ...children);

export function svg(tag: string, attributes: Attributes, ...children: Child[]): SVGElement {
  const element = assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

export function button(label: string, onclick: () => void, attributes: Attributes = {}) {
  return Object.assign(html("button", { type: "button", ...attributes }, label), { onclick });
}

/** Leaves equal text alone, so that a selection survives and a screen reader stays quiet. */
export function write(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** A position along an axis, as a CSS length. */
export const cssPercent = (position: number) => `${(100 * position) / SIZE}%`;

export function placeAt<E extends HTMLElement>(element: E, x: number, y?: number): E {
  element.style.left = cssPercent(x);
  if (y !== undefined) element.style.top = cssPercent(y);
  return element;
}

export const withCommas = (count: number) => count.toLocaleString("en-US");
export const percent = (share: number) => `${Number((100 * share).toPrecision(10))}%`;

/** The place of the stop that is nearest to `value`. */
export function nearest(stops: number[], value: number): number {
  const distances = stops.map((stop) => Math.abs(stop - value));
  return distances.indexOf(Math.min(...distances));
}

/** Calls `build` again only when `key` changes, so that focus is kept from frame to frame. */
export function onlyOnChange(): (key: unknown, build: () => void) => void {
  let last: string | undefined;
  return (key, build) => {
    const text = JSON.stringify(key);
    if (text !== last) build();
    last = text;
  };
}

let namesGiven = 0;
const instance = Math.random().toString(36).slice(2);
export const uniqueName = () => `bw-${instance}-${namesGiven++}`;

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
