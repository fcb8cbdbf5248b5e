/** Asks for frames when none arrive: some hosts have no threads, and some do not hear them. */

import type { PullReply } from "./frame";

const PATIENCE = 250;
const PACE = 15;

export function puller(pull: () => void) {
  let timer: number | undefined;
  let asked = false;
  let wanted = false;
  let pause = PACE;

  function after(delay: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // One at a time, so that a busy kernel does not come back to a queue.
      if (asked) return;
      [asked, wanted] = [true, false];
      pull();
    }, delay);
  }

  return {
    /** Something changed, so a frame should follow. */
    expect(): void {
      wanted = true;
      after(PATIENCE);
    },
    hear({ idle, fresh }: PullReply): void {
      asked = false;
      pause = fresh ? PACE : Math.min(3 * pause, PATIENCE);
      if (!idle || wanted) after(pause);
    },
    stop: () => clearTimeout(timer),
  };
}
