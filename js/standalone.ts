/** The entry point for an exported file: a stand-in for the model, serving frames made ahead. */

import { prefersReducedMotion } from "./dom";
import type { Command, Forest, Model, Panel, Picture, PullReply, Traits } from "./frame";
import { render } from "./view";

/** The frames of one sample size, by term and then by stop of B. */
interface Bank {
  frames: Record<string, Picture[]>;
  panels: Record<string, Record<string, Panel | undefined>>;
  forests: Forest[];
}

const REPLAY = 1600;

function standIn(traits: Traits, banks: Record<number, Bank>): Model {
  const listeners = new Map<string, (reply: PullReply) => void>();
  const stops = traits._controls.B;
  const last = () => stops.indexOf(Number(traits.B));
  let stop = last();
  let timer: number | undefined;

  function show(): void {
    clearTimeout(timer);
    stop = Math.min(stop, last());
    const [bank, term, { tab }] = [banks[traits.n], traits.term ?? "", traits];
    const busy = traits.playing && stop < last();
    const caption = "This view was saved for another term or sample size.";
    const panel = bank.panels[term][tab] ?? { tab, caption, figures: [] };
    const forest = bank.forests[stop];
    const { _frame, _controls, ...controls } = traits;
    const stamp = { busy, settings: { ...controls, menuChanges: 0 } };
    traits._frame = { ...bank.frames[term][stop], ...stamp, goal: Number(traits.B), panel, forest };
    listeners.get("change:_frame")?.({ idle: true, fresh: true });
    if (busy) timer = setTimeout(advance, REPLAY / stops.length);
  }

  function advance(): void {
    stop = prefersReducedMotion() ? last() : stop + 1;
    show();
  }

  show();
  return {
    get: (name) => traits[name],
    set(name, value) {
      traits[name] = value;
      if (name === "B") stop = last();
    },
    save_changes: show,
    send(command: Command) {
      if (command.do !== "replay") return;
      [stop, traits.playing] = [0, true];
      show();
    },
    on: (event, listener) => listeners.set(event, listener),
    off: (event) => listeners.delete(event),
  };
}

const packed = atob(document.getElementById("frames")?.textContent ?? "");
const bytes = new Blob([Uint8Array.from(packed, (character) => character.charCodeAt(0))]);
const unpacked = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
const { traits, banks } = await new Response(unpacked).json();
const el = document.createElement("div");
document.getElementById("still")?.replaceWith(el);
render({ model: standIn(traits, banks), el });
