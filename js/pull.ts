/** Asks for frames when none arrive: some hosts have no threads, and some do not hear them. */

import type { PullReply } from "./frame";

const PATIENCE = 250;
const PACE = 15;

export function puller(pull: () => void) {
  let timer: number | undefined;
  let asked = false;
  let wanted = false;
  let pause = PACE;
  /** Commands that were sent, that the latest pull follows, and that an answered pull followed. */
  let [sent, covered, confirmed] = [0, 0, 0];

  function after(delay: number): void {
    clearTimeout(timer);
    const wait = sent > confirmed ? 0 : delay;
    timer = setTimeout(() => {
      // One at a time, so that a busy kernel does not come back to a queue.
      if (asked) return;
      [asked, wanted, covered] = [true, false, sent];
      pull();
    }, wait);
  }

  return {
    /** Something changed, so a frame should follow. */
    expect(): void {
      wanted = true;
      after(PATIENCE);
    },
    hear({ idle, fresh }: PullReply): void {
      [asked, confirmed] = [false, covered];
      pause = fresh ? PACE : Math.min(3 * pause, PATIENCE);
      if (!idle || wanted || sent > confirmed) after(pause);
    },
    /** A command was sent. Python takes messages in order, so a pull shows when it has arrived. */
    confirm(): void {
      sent++;
      after(0);
    },
    isBehind: () => sent > confirmed,
    /** The line was down, so an answer that is owed may never come. */
    restart(): void {
      asked = false;
      after(0);
    },
    stop: () => clearTimeout(timer),
  };
}
