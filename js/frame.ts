/** What Python sends. Positions are whole numbers from 0 to SIZE along an axis. */

import type { Manager } from "./host";

export const SIZE = 10_000;

export interface Axis {
  title: string;
  ticks: [number, string][];
}

export interface Mark {
  /** It shapes the key in the legend. */
  kind?: "line" | "dots" | "area" | "bars";
  path: string;
  tone: string;
  /** The width in pixels, or 0 for a filled shape. */
  stroke: number;
  opacity: number;
  dashed: boolean;
  name: string;
}

export interface Figure {
  title: string;
  x: Axis;
  y: Axis;
  marks: Mark[];
  labels: { x: number; text: string; tone: string }[];
  /** If it stands to the right of the figure before it, its share of their width. */
  beside?: number;
}

/** An interval at each of the frame's levels. An endpoint past 0 or SIZE is off the axis. */
export interface Spans {
  low: number[];
  high: number[];
  text: string[];
}

export type Note = [text: string, serious: boolean];

/** One method's interval for the selected term. */
export interface Row {
  name: string;
  label: string;
  hint: string;
  /** Whether it waits behind "More methods". */
  folded: boolean;
  /** The label of the method that made the interval. */
  used: string;
  reason?: string;
  /** The share done of a method that is computed on request. */
  done?: number;
  spans?: Spans;
  /** How far Monte Carlo error may move the lower and the upper endpoint, at each level. */
  halos?: [number[], number[]];
  p?: string;
  notes?: Note[];
}

export interface ForestTerm {
  name: string;
  label: string;
  /** The estimate, in words and as a position on the term's own axis. */
  text: string;
  at: number | null;
  null: number | null;
}

/** One page of terms. Sections, orders and tables refer to them by their place in `terms`. */
export interface Forest {
  terms: ForestTerm[];
  /** Terms that are alike, with the axis that they share. */
  sections: { terms: number[]; axis: Axis }[];
  orders: Record<string, number[]>;
  intervalLength: number;
  /** By method. */
  tables: Record<string, Spans[] | undefined>;
  page: string;
  /** The first term of the page before and of the page after. */
  before: string | null;
  after: string | null;
}

/** At each knot, the lower and the upper endpoint of each point. */
export type Band = (number | null)[][][];

/** Lines that share their axes. */
export interface CurvePanel {
  /** The axes and the estimates. */
  figure: Figure;
  /** In a comparison, the arms' own curves. */
  arms: Figure | null;
  /** Whether each line stays level until its next point. */
  steps: boolean;
  lines: { tone: string; terms: string[]; x: number[]; y: (number | null)[] }[];
}

/** Terms that lie along a number or a date. */
export interface Curves {
  panels: CurvePanel[];
  /** For each panel, the latest resampled curves, until the run has settled. */
  resampled: Mark[][];
  /** Bands come at a few levels, the knots. This is where each of the frame's lies among them. */
  knots: number[];
  /** By method, panel and line. */
  bands: Record<string, Band[][] | undefined>;
  /** In an exported file, the terms that have a histogram. */
  saved?: string[];
}

export type Shares = [covered: number, truthBelow: number, truthAbove: number, none: number];

export interface Coverage {
  levels: number[];
  truth: number;
  /** `endpoints` is base64: a byte for each endpoint, of each sample, at each level. */
  methods: Record<string, { endpoints: string; shares: Shares[] } | undefined>;
}

export type Alternative = "less" | "two-sided" | "greater";

/** The randomization test's answer for one choice of tail. */
export interface Tail {
  count: string;
  p: string;
  arithmetic: string;
  textbook: string;
  /** These take the place of the figure's marks of the same tone. */
  shading: Mark[];
}

export interface Test {
  /** Whether all the arms are tested at once; null if they cannot be. */
  overall: boolean | null;
  tails: Partial<Record<Alternative, Tail>>;
  observed?: string;
  /** For the still picture. */
  summary?: string;
  step?: Step | null;
}

/** What a tab other than Distribution shows. */
export interface Panel {
  tab: string;
  caption: string;
  figures: Figure[];
  coverage?: Coverage;
  test?: Test;
}

/** The width of interval to expect at each size past the data. */
export interface Projection {
  caption: string;
  points: { size: number; at: number[]; text: string; label: string }[];
  figure: Figure | null;
}

/** A row of the sample, with its position on each of the step's axes. */
export interface Dot {
  at: number[];
  text: string;
  arm: number;
  /** The number of its colour, if that is not its arm's. */
  tone?: number;
  /** Its width as a multiple of the usual one, which shows its weight. */
  size?: number;
}

/** One resample or shuffle, to be animated. */
export interface Step {
  /** Whether the two arms' dots, each in their order, make pairs. */
  paired?: boolean;
  number: number;
  dots: Dot[];
  /** The places of the dots that were drawn, in order. */
  draws: number[];
  axes: Axis[];
  arms: string[];
  caption: string;
  /** A shuffle has a title, and dots and arms of its own. With no `draws`, its dots fall in. */
  title?: string;
  moved?: Dot[];
  movedArms?: string[];
  /** Whether the dots are categories, which their places already name. */
  plain?: boolean;
  /** The replicate, in words and as a position on the histogram's axis. */
  value: string;
  at: number;
}

/** The controls as they stood when Python made a frame. */
export interface Settings extends Omit<Traits, "_frame" | "_controls"> {
  menuChanges: number;
}

interface Stamp {
  serial: number;
  n: number;
  seed: string;
  busy: boolean;
  title: string;
  settings: Settings;
  code?: string;
  /** What Python is working on, if that takes a while. */
  activity?: string;
  /** Whether Pause has left work undone. */
  unfinished?: boolean;
}

export interface Picture extends Stamp {
  error?: undefined;
  count: number;
  goal: number;
  sample: string;
  term: string;
  estimate: string;
  at: number;
  /** In a comparison, the arm and then the baseline. */
  arms: [label: string, value: string][];
  spread: string;
  /** The characters that an interval's text may take. */
  intervalLength: number;
  /** `percent` is the suffix of values that are written in hundredths. */
  null: { text: string; advice: string; percent: string };
  levels: number[];
  /** Whether the intervals and p-values hold for all terms at once. */
  together: boolean;
  rows: Row[];
  /** The axis of the rows. */
  axis: Axis;
  histogram: Figure;
  bars: [left: number, median: number, right: number][];
  /** Whether the histogram is of the t statistic; null if it cannot be. */
  t: boolean | null;
  fan: Figure | null;
  projection?: Projection | null;
  forest?: Forest;
  curves?: Curves;
  panel?: Panel;
  step?: Step;
}

export type Frame = Picture | (Stamp & { error: string });

export interface Menu {
  name: string;
  label: string;
  options: string[];
  chosen: number;
  /** Whether the chosen entry is "None". */
  unset: boolean;
}

export interface Controls {
  show: string[];
  /** Whether the user listed those names. */
  listed: boolean;
  tabs: string[];
  /** Whether the methods have rows. */
  rows: boolean;
  levels: number[];
  B: number[];
  n: number[];
  /** The sizes past the data, at which the card shows a projection. */
  projected?: number[];
  menus: Menu[];
  population?: boolean;
  offline?: boolean;
  /** In an exported file, the count at which Step and the buttons beside it stop. */
  lastAdded?: number;
  /** The class of the still picture that the card replaces. */
  still?: string;
  /** The widget's id. */
  model?: string;
  /** How many choices have been made in the menus. */
  menuChanges?: number;
}

/** An output of a notebook, by MIME type. */
export type Bundle = Record<string, string>;

export interface Traits {
  B: number | "auto";
  n: number;
  level: number;
  method: string;
  seed: number | string;
  term: string | null;
  null: number | string | null;
  tab: string;
  pivot: boolean;
  sort: string;
  adjust: string | null;
  alternative: Alternative;
  overall: boolean;
  playing: boolean;
  _frame: Frame | null;
  _controls: Controls;
}

export interface Command {
  do: string;
  with: unknown[];
}

export interface PullReply {
  idle: boolean;
  fresh: boolean;
}

export type Message = PullReply | { still: Bundle };

/** The part of anywidget's model that the card uses. */
export interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  widget_manager?: Manager;
  send(command: Command): void;
  on(event: string, listener: (message: Message) => void): void;
  off(event: string, listener: (message: Message) => void): void;
}

/** How the views reach Python, or what stands in for it. */
export interface Link {
  get: Model["get"];
  set: Model["set"];
  ask(command: string, ...values: unknown[]): void;
}

/** What the views draw: the last picture, and the choices that need no round trip. */
export interface Scene {
  picture: Picture;
  controls: Controls;
  /** The place of the present level among the picture's. */
  level: number;
  row: Row | undefined;
  tab: string;
}
