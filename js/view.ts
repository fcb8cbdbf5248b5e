/** The card: puts its parts together and redraws them when the model changes. */

import { adjustSwitch } from "./adjust";
import { answer } from "./answer";
import { codeLine } from "./code";
import { connection } from "./connection";
import { controls } from "./controls";
import { curves } from "./curves";
import { assign, div, html, nearest } from "./dom";
import { chart } from "./figure";
import { forest } from "./forest";
import type { Figure, Frame, Model, Picture, Scene, Settings } from "./frame";
import { shareKeyboard } from "./keyboard";
import { menus } from "./menus";
import { methods } from "./methods";
import { notes } from "./notes";
import { projection } from "./projection";
import { statusLine } from "./status";
import { tabs } from "./tabs";

/** Hides the still picture, and in Jupyter the empty output that it would leave. */
function hideStill(name: string | undefined): HTMLElement {
  const rule = `.${name},.jp-OutputArea-child:has(.${name}):not(:has(.bootwidget)){display:none}`;
  return html("style", {}, name ? rule : "");
}

export function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const { link, status, open } = connection(model, draw);
  const state = statusLine();
  const adjust = adjustSwitch(link);
  const [terms, bands] = [forest(link, adjust), curves(link, adjust)];
  const [top, picturePanel, noteLine] = [answer(link), tabs(link), notes()];
  const rows = methods(link, draw);
  const code = codeLine(() => bottom.openDrawer(true));
  const sentence = menus(link, code.copyButton);
  const future = projection(link, draw);
  const bottom = controls(link, code.element, future.choose);
  const fan = div("fan");
  const side = div("side", terms.element, bands.element, fan);
  const main = div("main", picturePanel.strip, picturePanel.area, rows.element);
  const body = div("body", side, main, state.element);
  const screen = div(
    "screen",
    div("top", sentence.element, top.subject),
    div("result", top.headline, noteLine.element, body, future.element),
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

  const current = ({ n, seed }: Frame) => n === link.get("n") && seed === `${link.get("seed")}`;

  function drawScene(shown: Picture, latest: Frame | undefined): void {
    const error = latest?.error;
    const scene: Scene = {
      picture: shown,
      controls: model.get("_controls"),
      level: nearest(shown.levels, model.get("level")),
      row: shown.rows.find((row) => row.name === model.get("method")),
      tab: link.get("tab"),
    };
    const failed = error !== undefined;
    const hasTest = scene.tab === "test" || scene.controls.show.includes("test");
    assign(root, { "data-tab": scene.tab, "data-has-test": hasTest });
    side.hidden = !shown.forest && !shown.curves && !shown.fan;
    top.draw({ ...scene, picture: { ...shown, title: latest?.title ?? shown.title } }, failed);
    noteLine.draw(scene, failed);
    rows.draw(scene, failed);
    terms.draw(scene);
    bands.draw(scene);
    picturePanel.draw(scene, error);
    if (drawnFan !== shown.fan) fan.replaceChildren(...(shown.fan ? [chart(shown.fan)] : []));
    drawnFan = shown.fan;
  }

  function draw(): void {
    const latest = model.get("_frame");
    if (latest && (current(latest) || !frame)) frame = latest;
    if (frame && frame.error === undefined) picture = frame;
    const { state: name, lagging } = status(frame);
    state.draw(root, name, lagging, frame?.activity);
    assign(root, { "data-blank": !frame });
    drawScene(picture ?? BLANK, frame);
    const working = frame && current(frame) ? frame.busy : link.get("playing");
    const projected = future.draw(model.get("_controls"), picture, frame?.error !== undefined);
    bottom.draw(model.get("_controls"), picture, frame, working, projected);
    sentence.draw(model.get("_controls"));
    code.draw(frame?.code);
  }

  el.classList.add("bootwidget-holder");
  el.append(root);
  draw();
  const disconnect = open();

  return () => {
    disconnect();
    for (const part of [noteLine, terms, picturePanel]) part.stop();
    releaseKeyboard();
    root.remove();
  };
}

const NO_AXIS = { title: "", ticks: [] };

/** What is drawn before the first frame. */
const BLANK: Picture = {
  settings: {} as Settings,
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
  together: false,
  rows: [],
  histogram: { title: "No resamples yet", x: NO_AXIS, y: NO_AXIS, marks: [], labels: [] },
  axis: NO_AXIS,
  bars: [],
  t: null,
  fan: null,
};
