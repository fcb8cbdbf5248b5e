/** The card's line to Python, and how far the latest frame can be trusted. */

import { prefersReducedMotion } from "./dom";
import type { Frame, Link, Message, Model, PullReply, Settings, Traits } from "./frame";
import { kernelProbe, refreshStill } from "./host";
import { puller } from "./pull";

/** The page answers these itself. Only the notes, the code and some tabs then lag behind. */
const LOCAL = ["level", "method", "sort", "alternative"];
const PROBE_INTERVAL = 500;

export type State = "done" | "busy" | "error" | "waiting" | "disconnected" | "saved";

export function connection(model: Model, redraw: () => void) {
  const { offline } = model.get("_controls");
  const probe = kernelProbe(model);
  let [gone, refused, wasLive, probeIsWrong] = [false, false, false, false];
  const pull = puller(() => send("pull", [model.get("_frame")?.serial ?? 0]));

  function attempt(sending: () => void): void {
    try {
      sending();
    } catch {
      refused = true;
    }
  }

  const send = (command: string, values: unknown[]) =>
    attempt(() => model.send({ do: command, with: values }));

  function check(): void {
    if (gone === (refused || (probe() && !probeIsWrong))) return;
    gone = !gone;
    if (!gone) {
      attempt(() => model.save_changes());
      pull.restart();
    }
    redraw();
  }

  function hear(reply: PullReply): void {
    // Python has just answered, so a host that says it is gone is not to be believed.
    [wasLive, refused, probeIsWrong] = [true, false, probe()];
    const commanded = pull.isBehind();
    pull.hear(reply);
    check();
    if (commanded) redraw();
  }

  function changed(): void {
    wasLive ||= !gone;
    pull.expect();
    redraw();
  }

  const link: Link = {
    /** With Python gone, a control that it never answered goes back to what the frame shows. */
    get<Name extends keyof Traits>(name: Name) {
      const shown: Partial<Traits> | undefined = model.get("_frame")?.settings;
      const pinned = gone && !LOCAL.includes(name) && shown && name in shown;
      return pinned ? (shown[name] as Traits[Name]) : model.get(name);
    },
    set(name, value) {
      if (gone && !LOCAL.includes(name)) return;
      model.set(name, value);
      if (!gone) attempt(() => model.save_changes());
      // Python sends a typed null back as a number, and that may overwrite later typing.
      if (name === "null") pull.confirm();
    },
    ask(command, ...values) {
      if (gone) return;
      send(command, values);
      if (!offline) pull.confirm();
      redraw();
    },
  };

  /** The controls that have changed since Python made the frame. */
  function unanswered({ settings: { menuChanges, ...controls } }: Frame): string[] {
    const names = Object.keys(controls) as (keyof Settings & keyof Traits)[];
    const moved = names.filter((name) => `${link.get(name)}` !== `${controls[name]}`);
    const menus = menuChanges < (model.get("_controls").menuChanges ?? 0);
    return menus || pull.isBehind() ? [...moved, "command"] : moved;
  }

  function status(frame: Frame | undefined): { state: State; lagging: boolean } {
    const moved = frame ? unanswered(frame) : [];
    const lagging = moved.some((name) => name === "level" || name === "method");
    if (gone) return { state: wasLive ? "disconnected" : "saved", lagging };
    if (!frame || moved.some((name) => !LOCAL.includes(name))) return { state: "waiting", lagging };
    if (frame.error !== undefined) return { state: "error", lagging };
    return { state: frame.busy || lagging ? "busy" : "done", lagging };
  }

  const watched =
    "B n level method seed term null tab pivot sort adjust alternative overall playing " +
    "_frame _controls";
  const listeners: [string, (message: Message) => void][] = [
    ...watched.split(" ").map((name): [string, () => void] => [`change:${name}`, changed]),
    ["msg:custom", (sent) => ("still" in sent ? refreshStill(model, sent.still) : hear(sent))],
  ];

  /** Returns the function that ends the connection. */
  function open(): () => void {
    for (const [event, listener] of listeners) model.on(event, listener);
    const timer = setInterval(() => {
      check();
      wasLive ||= !gone;
    }, PROBE_INTERVAL);
    send("watch", [!prefersReducedMotion()]);
    pull.expect();
    check();
    return () => {
      for (const [event, listener] of listeners) model.off(event, listener);
      clearInterval(timer);
      pull.stop();
      if (!gone) send("unwatch", []);
    };
  }

  return { link, status, open };
}
