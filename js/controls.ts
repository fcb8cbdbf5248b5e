/** The sliders, the buttons, the progress bar, and the drawer for what is seldom used. */

import { assign, button, div, html, nearest, percent, span, withCommas, write } from "./dom";
import type { Controls, Frame, Link, Picture } from "./frame";

const ADDITIONS = [1, 10, 100, 1000];
const SPENT = "This file holds no more. Press Clear to start again.";

function slider(name: string, choose: (value: number) => void) {
  const input = html("input", { type: "range", "aria-label": name, min: 0, step: 1 });
  const value = span("reading");
  const element = div("slider", div("slider-head", span("slider-name", name), value), input);
  let stops: number[] = [];
  input.oninput = () => choose(stops[input.valueAsNumber]);

  function draw(shown: boolean, given: number[], present: number, text: string): void {
    element.hidden = !shown;
    stops = given;
    const place = nearest(stops, present);
    input.max = String(stops.length - 1);
    input.value = String(place);
    input.ariaValueText = text;
    input.style.setProperty("--filled", `${(100 * place) / Math.max(1, stops.length - 1)}%`);
    write(value, text);
  }

  return { element, input, value, draw };
}

/** Moves an element only if need be, since moving it would take its focus. */
function keepIn(parent: HTMLElement, element: HTMLElement): void {
  if (element.parentElement !== parent) parent.append(element);
}

export function controls(link: Link, code: HTMLElement, chooseSize: (size: number) => void) {
  let goal = 0;
  let action: "Play" | "Pause" | "Replay" = "Pause";
  const level = slider("Confidence", (value) => link.set("level", value));
  const resamples = slider("Resamples", (value) => link.set("B", value));
  const size = slider("Sample size", chooseSize);
  const automatic = button("auto", () => link.set("B", link.get("B") === "auto" ? goal : "auto"), {
    class: "bw-toggle",
    title: "Stop once the endpoints are steady",
  });
  const countSoFar = span("tally");
  resamples.value.before(automatic, countSoFar);

  const play = button("", () => {
    if (action === "Replay") link.ask("replay");
    // A card that is paused at some count may still be simulating.
    else if (action === "Pause" && !link.get("playing")) link.ask("pause");
    else link.set("playing", action === "Play");
  });
  play.className = "bw-play bw-live";
  const step = button("Step", () => {
    if (link.get("tab") !== "test") link.set("tab", "distribution");
    link.ask("step");
  });
  const adders = ADDITIONS.map((more) =>
    button(`+${withCommas(more)}`, () => link.ask("add", more)),
  );
  const additions = div(
    "group",
    ...adders,
    button("Clear", () => link.ask("clear")),
  );
  const reseed = button("", () => link.ask("reseed"));
  const pivot = button("t statistic", () => link.set("pivot", !link.get("pivot")));
  const more = button("", () => openDrawer(Boolean(drawer.hidden)), {
    class: "bw-more bw-live",
    "aria-label": "More controls",
    title: "More controls",
  });
  const progress = assign(div("progress"), {
    role: "progressbar",
    "aria-label": "Progress",
    "aria-valuemin": 0,
  });
  for (const own of [resamples, size]) own.element.classList.add("bw-live");
  const sliders = div("sliders", level.element, resamples.element, size.element);
  const buttons = div("buttons bw-live", step);
  const drawer = div("drawer bw-live");
  const element = div("controls", progress, div("control-row", play, sliders, buttons, more));
  const below = div("below", drawer);

  function openDrawer(open: boolean): void {
    drawer.hidden = !open;
    more.ariaExpanded = String(open);
  }
  openDrawer(false);

  function drawButtons(offered: Controls, picture: Picture | undefined): void {
    const has = (name: string) => offered.show.includes(name);
    assign(play, { "aria-label": action, title: action, hidden: !has("play") });
    step.hidden = additions.hidden = !has("step");
    if (offered.lastAdded) {
      const spent = (picture?.count ?? 0) >= offered.lastAdded;
      for (const own of [step, ...adders]) assign(own, { disabled: spent, title: spent && SPENT });
    }
    assign(reseed, { hidden: !has("seed"), title: `Seed ${link.get("seed")}` });
    write(reseed, offered.population ? "New sample" : "New seed");
    pivot.hidden = !has("pivot") || (picture?.t ?? null) === null;
    pivot.ariaPressed = String(link.get("pivot"));
    // What the user listed in `show` is never folded away.
    for (const own of [additions, reseed, pivot]) keepIn(offered.listed ? buttons : drawer, own);
    keepIn(offered.listed ? below : drawer, code);
    more.hidden = offered.listed || !["step", "seed", "code"].some(has);
  }

  function drawSize(offered: Controls, projected: number | undefined): void {
    const stops = [...offered.n, ...(offered.projected ?? [])];
    const present = projected ?? link.get("n");
    const text = withCommas(present) + (projected ? " projected" : "");
    size.draw(offered.show.includes("n"), stops, present, text);
    assign(size.input, { "data-runs-on": stops.length > offered.n.length });
    size.input.style.setProperty(
      "--data",
      `${(100 * (offered.n.length - 1)) / (stops.length - 1)}%`,
    );
  }

  function draw(
    offered: Controls,
    picture: Picture | undefined,
    frame: Frame | undefined,
    working: boolean,
    projected: number | undefined,
  ): void {
    const failed = frame?.error !== undefined;
    const has = (name: string) => offered.show.includes(name);
    const [B, confidence] = [link.get("B"), link.get("level")];
    const count = failed ? 0 : (picture?.count ?? 0);
    goal = B === "auto" ? (picture?.goal ?? offered.B[0]) : B;
    const finished = (failed || count >= goal) && !frame?.unfinished;
    action = finished ? "Replay" : link.get("playing") ? "Pause" : "Play";
    if (working) action = "Pause";
    level.draw(has("level"), (picture ?? offered).levels, confidence, percent(confidence));
    resamples.draw(has("B"), offered.B, goal, withCommas(goal));
    drawSize(offered, projected);
    sliders.hidden = !["level", "B", "n"].some(has);
    assign(automatic, { "aria-pressed": String(B === "auto"), hidden: Boolean(offered.offline) });
    drawButtons(offered, picture);

    const most = picture?.goal ?? goal;
    assign(progress, { "aria-valuenow": count, "aria-valuemax": most });
    progress.style.setProperty("--filled", `${(100 * count) / most}%`);
    write(countSoFar, count < most ? `${withCommas(count)} of` : "");
  }

  return { element, below, draw, openDrawer };
}
