/** A stand-in for the widget's model in an exported file. It serves frames that were made ahead. */

import { prefersReducedMotion } from "./dom";
import type { Command, Curves, Forest, Model, Panel, Picture, PullReply, Traits } from "./frame";
import { type SavedTest, testPanel } from "./saved-test";
import { pictureAt, stepTo, type Timeline } from "./timeline";

/** The frames of one sample, by term and then by the number of resamples. */
interface Bank {
  seed: string;
  frames: Record<string, Picture[]>;
  panels: Record<string, Record<string, Panel | undefined>>;
  forests: Forest[];
  curves: Curves[];
  timelines: Record<string, Timeline & { tops: number[] }>;
  tests: Record<string, SavedTest | undefined>;
}

/** What card/banks.py writes. */
export interface Contents {
  traits: Traits;
  /** The resamples that show at first. */
  start: number;
  /** By sample size. New sample goes through each list in turn. */
  banks: Record<number, Bank[]>;
}

const REPLAY = 1600;
const ELSEWHERE = "This view was saved for another term or sample size.";

export function standIn({ traits, start, banks }: Contents): Model {
  const listeners = new Map<string, (reply: PullReply) => void>();
  const { B: stops, lastAdded = 0 } = traits._controls;
  let count = start;
  let sample = 0;
  let stepping = false;
  let timer: number | undefined;

  function panelOf(bank: Bank, term: string): Panel {
    const { tab, n } = traits;
    const test = tab === "test" && bank.tests[term];
    if (test) return testPanel(test, count, stepping);
    // Coverage is of fresh samples, so one simulation serves every sample of a size.
    const own = (tab === "coverage" ? banks[n][0] : bank).panels[term][tab];
    return own ?? { tab, caption: ELSEWHERE, figures: [], test: { overall: null, tails: {} } };
  }

  function show(): void {
    clearTimeout(timer);
    const bank = banks[traits.n][sample % banks[traits.n].length];
    const [term, goal] = [traits.term ?? "", Number(traits.B)];
    const place = bank.frames[term].findLastIndex((frame) => frame.count <= count);
    const [saved, timeline] = [bank.frames[term][place], bank.timelines[term]];
    const busy = traits.playing && count < goal;
    traits.seed = bank.seed;
    const { _frame, _controls, ...settings } = traits;
    traits._frame = {
      ...(saved.count === count ? saved : pictureAt(count, saved, timeline, timeline.tops[place])),
      settings: { ...settings, menuChanges: 0 },
      goal,
      busy,
      panel: panelOf(bank, term),
      forest: bank.forests[place],
      curves: bank.curves[place],
      step: stepping && traits.tab !== "test" ? stepTo(count, timeline) : undefined,
    };
    listeners.get("change:_frame")?.({ idle: true, fresh: true });
    if (busy) timer = setTimeout(advance, REPLAY / stops.length);
  }

  function advance(): void {
    const next = prefersReducedMotion() ? undefined : stops.find((stop) => stop > count);
    count = Math.min(next ?? Number.POSITIVE_INFINITY, Number(traits.B));
    show();
  }

  function pauseAt(wanted: number): void {
    count = wanted;
    traits.playing = false;
    traits.B = Math.max(Number(traits.B), count);
  }

  const commands: Record<string, ((more: number) => void) | undefined> = {
    add: (more) => pauseAt(Math.min(count + more, lastAdded)),
    step: () => pauseAt(count + 1),
    clear: () => pauseAt(0),
    reseed: () => sample++,
    replay() {
      count = stops[0];
      traits.playing = true;
    },
  };

  show();
  return {
    get: (name) => traits[name],
    set(name, value) {
      traits[name] = value;
      if (name === "B") [count, traits.playing] = [Number(value), true];
      if (["B", "n", "playing"].includes(name)) stepping = false;
    },
    save_changes: show,
    send(command: Command) {
      const obey = commands[command.do];
      if (!obey) return;
      obey(Number(command.with[0]));
      stepping = command.do === "step";
      show();
    },
    on: (event, listener) => listeners.set(event, listener),
    off: (event) => listeners.delete(event),
  };
}
