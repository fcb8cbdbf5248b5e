/** The card: puts its parts together and redraws them when the model changes. */

import { answer } from "./answer";
import { codeLine } from "./code";
import { controls } from "./controls";
import { assign, div, html, nearest, prefersReducedMotion } from "./dom";
import { chart } from "./figure";
import { forest } from "./forest";
import type { Figure, Frame, Link, Model, Picture, PullReply, Scene } from "./frame";
import { shareKeyboard } from "./keyboard";
import { menus } from "./menus";
import { methods } from "./methods";
import { notes } from "./notes";
import { puller } from "./pull";
import { tabs } from "./tabs";

const WATCHED = "B n level method seed term null tab pivot sort playing _frame _controls".split(
  " ",
);

/** Hides the still picture, and in Jupyter the empty output that it would leave. */
function hideStill(name: string | undefined): HTMLElement {
  const rule = `.${name},.jp-OutputArea-child:has(.${name}):not(:has(.bootwidget)){display:none}`;
  return html("style", {}, name ? rule : "");
}

export function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  let gone = false;
  const pull = puller(() => send("pull", [model.get("_frame")?.serial ?? 0]));

  function send(command: string, values: unknown[]): void {
    try {
      model.send({ do: command, with: values });
    } catch {
      gone = true; // JupyterLab gives no other sign that the kernel was restarted
      draw();
    }
  }

  const link: Link = {
    get: (name) => model.get(name),
    set(name, value) {
      model.set(name, value);
      model.save_changes();
    },
    ask(command, ...values) {
      send(command, values);
      pull.expect();
    },
  };
  const [top, terms, picturePanel, noteLine] = [answer(link), forest(link), tabs(link), notes()];
  const rows = methods(link, draw);
  const code = codeLine(() => bottom.openDrawer(true));
  const sentence = menus(link, code.copyButton);
  const bottom = controls(link, code.element);
  const fan = div("fan");
  const side = div("side", terms.element, fan);
  const main = div("main", picturePanel.strip, picturePanel.area, rows.element);
  const screen = div(
    "screen",
    div("top", sentence.element, top.subject),
    top.headline,
    noteLine.element,
    div("body", side, main, div("waiting", "Waiting for Python…")),
    bottom.element,
  );
  const root = html(
    "div",
    // MathJax would otherwise read a label's dollar signs as mathematics.
    { class: "bootwidget tex2jax_ignore mathjax_ignore" },
    hideStill(model.get("_controls").still),
    div("card", screen, bottom.below),
  );
  const releaseKeyboard = shareKeyboard(root);
  let frame: Frame | undefined;
  let picture: Picture | undefined;
  let drawnFan: Figure | null = null;

  const current = ({ n, seed }: Frame) => n === model.get("n") && seed === `${model.get("seed")}`;

  function drawScene(shown: Picture, error: string | undefined): void {
    const scene: Scene = {
      picture: shown,
      controls: model.get("_controls"),
      level: nearest(shown.levels, model.get("level")),
      row: shown.rows.find((row) => row.name === model.get("method")),
      tab: model.get("tab"),
    };
    const failed = error !== undefined;
    side.hidden = !shown.forest && !shown.fan;
    top.draw(scene, failed);
    noteLine.draw(scene, failed);
    rows.draw(scene, failed);
    terms.draw(scene);
    picturePanel.draw(scene, error);
    if (drawnFan !== shown.fan) fan.replaceChildren(...(shown.fan ? [chart(shown.fan)] : []));
    drawnFan = shown.fan;
  }

  function draw(): void {
    const latest = model.get("_frame");
    if (latest && (current(latest) || !frame)) frame = latest;
    if (frame && frame.error === undefined) picture = frame;
    const stale = !frame || !(current(frame) || gone);
    const failed = frame?.error !== undefined;
    root.dataset.state = stale ? "stale" : failed ? "error" : frame?.busy ? "busy" : "done";
    assign(root, { "data-blank": !frame, "data-gone": gone });
    drawScene(picture ?? BLANK, frame?.error);
    bottom.draw(model.get("_controls"), picture, failed);
    sentence.draw(model.get("_controls"));
    code.draw(frame?.code);
  }

  function changed(): void {
    pull.expect();
    draw();
  }

  const listeners: [string, (reply: PullReply) => void][] = [
    ...WATCHED.map((name): [string, () => void] => [`change:${name}`, changed]),
    ["msg:custom", pull.hear],
    ["comm_live_update", pull.expect],
  ];
  for (const [event, listener] of listeners) model.on(event, listener);
  el.append(root);
  draw();
  link.ask("watch", !prefersReducedMotion());

  return () => {
    for (const [event, listener] of listeners) model.off(event, listener);
    pull.stop();
    for (const part of [noteLine, terms, picturePanel]) part.stop();
    releaseKeyboard();
    root.remove();
  };
}

const NO_AXIS = { title: "", ticks: [] };

/** What is drawn before the first frame. */
const BLANK: Picture = {
  serial: 0,
  n: 0,
  seed: "",
  busy: true,
  count: 0,
  goal: 1,
  title: "Bootstrap",
  sample: "starting",
  term: "",
  estimate: "…",
  at: 0,
  spread: "",
  arms: [],
  intervalLength: 0,
  null: { text: "", advice: "", percent: "" },
  levels: [0.95],
  rows: [],
  histogram: { title: "No resamples yet", x: NO_AXIS, y: NO_AXIS, marks: [], labels: [] },
  axis: NO_AXIS,
  bars: [],
  t: null,
  fan: null,
};
