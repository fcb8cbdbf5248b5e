/** The Test tab: the count, the choice of tail, and the null distribution with Step's stage. */

import { assign, button, div, html, onlyOnChange, span, write } from "./dom";
import { plot } from "./figure";
import type { Alternative, Link, Panel, Scene } from "./frame";
import { stage } from "./step";

const TAILS: [Alternative, string][] = [
  ["less", "Left tail"],
  ["two-sided", "Two tails"],
  ["greater", "Right tail"],
];

function contrast({ row }: Scene): string {
  const own = row?.p ? ` (${row.p})` : "";
  return `The interval's test${own} instead resamples the data as they are.`;
}

export function testTab(link: Link) {
  const stepper = stage();
  const [count, p, arithmetic] = [span("extreme"), span("test-p"), span("arithmetic")];
  const textbook = span("textbook");
  const key = span("key", html("i", { class: "bw-other" }), textbook);
  const tails = TAILS.map(([name, label]) => button(label, () => link.set("alternative", name)));
  const choice = assign(div("group", ...tails), { role: "group", "aria-label": "Tail" });
  const overall = button("Overall", () => link.set("overall", !link.get("overall")), {
    title: "One test of all the groups or categories: F or chi-square",
  });
  const [bars, problem, caption] = [div("bars"), div("no-test"), div("caption")];
  const histogram = div("histogram", bars, stepper.element);
  const element = div(
    "test-tab",
    div("test-head", div("verdict", count, " ", p), overall, choice),
    div("test-facts", arithmetic, key),
    histogram,
    problem,
    caption,
  );
  const onNewStep = onlyOnChange();
  const onNewFigure = onlyOnChange();
  let latest: Scene;
  /** What stays on show while a stepped value is on its way to its bar. */
  let held: Panel | undefined;
  let drawn: { count: number; panel: Panel | undefined } | undefined;

  function drawCounts(): void {
    const { picture } = latest;
    const panel = held ?? (picture.panel?.test && picture.panel);
    drawn = { count: picture.count - Number(Boolean(held)), panel };
    const [test, figure] = [panel?.test, panel?.figures[0]];
    const tail = test?.tails[link.get("alternative")] ?? test?.tails.greater;
    write(count, tail?.count ?? "");
    write(p, tail?.p ?? "");
    write(arithmetic, tail?.arithmetic ?? "");
    write(textbook, `Textbook: ${tail?.textbook}`);
    key.hidden = !tail?.textbook;
    choice.hidden = !test?.tails.less;
    for (const [place, [name]] of TAILS.entries())
      tails[place].ariaPressed = String(name === link.get("alternative"));
    overall.hidden = (test?.overall ?? null) === null || Boolean(latest.controls.offline);
    overall.ariaPressed = String(test?.overall);
    histogram.hidden = caption.hidden = !figure;
    problem.hidden = Boolean(figure);
    write(problem, figure ? "" : (panel?.caption ?? "…"));
    write(caption, `${panel?.caption} ${test?.overall ? "" : contrast(latest)}`);
    if (!figure || !tail) return;
    const shading = [...tail.shading];
    const marks = figure.marks.map((mark) => (mark.tone === "miss" && shading.shift()) || mark);
    onNewFigure([figure, marks], () =>
      bars.replaceChildren(plot({ ...figure, marks }), div("axis-title", figure.x.title)),
    );
  }

  function draw(scene: Scene, shown: boolean): void {
    latest = scene;
    element.hidden = !shown;
    const { panel, seed, n, term } = scene.picture;
    const step = (shown && panel?.test?.step) || undefined;
    histogram.classList.toggle("bw-stepping", Boolean(step?.dots.length));
    if (step) histogram.hidden = false;
    onNewStep([step?.number, step?.at, step?.value, seed, n, term], () => {
      held = step && drawn?.count === step.number - 1 ? drawn.panel : undefined;
      stepper.play(step, panel?.test?.observed ?? "", () => {
        held = undefined;
        drawCounts();
      });
    });
    if (shown) drawCounts();
  }

  return { element, draw, stop: stepper.stop };
}
