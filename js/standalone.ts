/** The entry point for an exported file. */

import { standIn } from "./saved";
import { render } from "./view";

/** A frame of the same site is resized here. A page of another site must listen for the message. */
function tellHeight(): void {
  const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
  const frame = window.frameElement as HTMLElement | null;
  if (frame) Object.assign(frame.style, { boxSizing: "content-box", height: `${height}px` });
  window.parent.postMessage({ type: "bootwidget:height", height }, "*");
}

const packed = atob(document.getElementById("frames")?.textContent ?? "");
const bytes = new Blob([Uint8Array.from(packed, (character) => character.charCodeAt(0))]);
const unpacked = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
const model = standIn(await new Response(unpacked).json());
const el = document.createElement("div");
document.getElementById("still")?.replaceWith(el);
render({ model, el });
if (window.parent !== window) new ResizeObserver(tellHeight).observe(document.documentElement);
