/** The sliders, the buttons and the progress bar. */

import { assign, button, counted, div, html, nearest, percent, span, write } from "./dom";
import type { Controls, Link, Picture } from "./frame";

const ADDITIONS = [1, 10, 100, 1000];
const GONE = "Python is not connected. Run the cell for the other controls.";

function slider(name: string, symbol: string, choose: (value: number) => void) {
  const input = html("input", { type: "range", "aria-label": name, min: 0, step: 1 });
  const value = span("reading");
  const caption = div("slider-head", span("slider-name", name, html("i", {}, symbol)), value);
  const element = div("slider", caption, input);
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

  return { element, value, draw };
}

export function controls(link: Link, menus: HTMLElement) {
  let goal = 0;
  let finished = false;
  const level = slider("Confidence", "", (value) => link.set("level", value));
  const resamples = slider("Resamples", "B", (value) => link.set("B", value));
  const size = slider("Sample size", "n", (value) => link.set("n", value));
  const automatic = button("auto", () => link.set("B", link.get("B") === "auto" ? goal : "auto"), {
    class: "bw-toggle",
    title: "Stop once the ends are steady",
  });
  const tally = span("tally");
  resamples.value.before(automatic, tally);

  const play = button("", () =>
    finished ? link.ask("replay") : link.set("playing", !link.get("playing")),
  );
  play.className = "bw-play";
  const step = button("Step", () => {
    link.set("tab", "distribution");
    link.ask("step");
  });
  const additions = ADDITIONS.map((more) =>
    button(`+${counted(more)}`, () => link.ask("add", more)),
  );
  const clear = button("Clear", () => link.ask("clear"));
  const stepping = div("group", step, ...additions, clear);
  const reseed = button("", () => link.ask("reseed"));
  const pivot = button("t statistic", () => link.set("pivot", !link.get("pivot")));
  const progress = assign(div("progress"), {
    role: "progressbar",
    "aria-label": "Progress",
    "aria-valuemin": 0,
  });
  for (const own of [resamples, size]) own.element.classList.add("bw-live");
  const sliders = div("sliders", level.element, resamples.element, size.element);
  const buttons = div("buttons bw-live", play, stepping, reseed, pivot, menus);
  const element = div("controls", progress, sliders, buttons, div("gone", GONE));

  function draw(offered: Controls, picture: Picture | undefined, failed: boolean): void {
    const has = (name: string) => offered.show.includes(name);
    const [B, n, confidence] = [link.get("B"), link.get("n"), link.get("level")];
    const count = failed ? 0 : (picture?.count ?? 0);
    goal = B === "auto" ? (picture?.goal ?? offered.B[0]) : B;
    finished = failed || count >= goal;
    level.draw(has("level"), (picture ?? offered).levels, confidence, percent(confidence));
    resamples.draw(has("B"), offered.B, goal, counted(goal));
    size.draw(has("n"), offered.n, n, counted(n));
    sliders.hidden = !["level", "B", "n"].some(has);
    assign(automatic, { "aria-pressed": String(B === "auto"), hidden: Boolean(offered.offline) });

    const action = finished ? "Replay" : link.get("playing") ? "Pause" : "Play";
    write(assign(play, { "data-action": action, hidden: !has("play") }), action);
    stepping.hidden = !has("step");
    assign(reseed, { hidden: !has("seed"), title: `Seed ${link.get("seed")}` });
    write(reseed, offered.population ? "New sample" : "New seed");
    pivot.hidden = !has("pivot") || (picture?.t ?? null) === null;
    pivot.ariaPressed = String(link.get("pivot"));

    const most = picture?.goal ?? goal;
    assign(progress, { "aria-valuenow": count, "aria-valuemax": most });
    progress.style.setProperty("--filled", `${(100 * count) / most}%`);
    write(tally, count < most ? `${counted(count)} of` : "");
  }

  return { element, draw };
}
