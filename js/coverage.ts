/** The Coverage tab's stack of intervals, for the present level and method. */

import { nearest } from "./dom";
import { layer } from "./figure";
import { type Coverage, type Scene, type Shares, SIZE } from "./frame";

const LAST_CODE = 254;
const STACKED = 100;

const levelIn = (coverage: Coverage, { picture, level }: Scene) =>
  nearest(coverage.levels, picture.levels[level]);

export function sharesOf(scene: Scene, method: string): Shares | undefined {
  const coverage = scene.picture.panel?.coverage;
  return coverage?.methods[method]?.shares[levelIn(coverage, scene)];
}

export function stack(coverage: Coverage, scene: Scene): SVGElement {
  const bytes = atob(coverage.methods[scene.row?.name ?? ""]?.endpoints ?? "");
  const samples = bytes.length / coverage.levels.length / 2;
  const first = 2 * samples * levelIn(coverage, scene);
  const paths = { accent: "", miss: "", muted: "" };
  for (let sample = 0; sample < samples; sample++) {
    const [low, high] = [0, 1].map((end) => bytes.charCodeAt(first + 2 * sample + end));
    const y = (SIZE * (sample + 0.5)) / STACKED;
    if (Math.max(low, high) > LAST_CODE) {
      paths.muted += `M0 ${y}H${SIZE}`; // this sample has no interval
      continue;
    }
    const covers = low <= coverage.truth && coverage.truth <= high;
    const [from, to] = [low, high].map((code) => Math.round((SIZE * code) / LAST_CODE));
    paths[covers ? "accent" : "miss"] += `M${from} ${y}H${to}`;
  }
  const line = { dashed: false, name: "" };
  return layer([
    { ...line, path: paths.muted, tone: "muted", stroke: 1, opacity: 0.2 },
    { ...line, path: paths.accent, tone: "accent", stroke: 1.2, opacity: 0.7 },
    { ...line, path: paths.miss, tone: "miss", stroke: 1.6, opacity: 1 },
  ]);
}
