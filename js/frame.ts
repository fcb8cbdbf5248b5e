/** What Python sends. Positions are whole numbers from 0 to SIZE along an axis. */

export const SIZE = 10_000;

export interface Axis {
  title: string;
  ticks: [number, string][];
}

export interface Mark {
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
}

/** An interval at each of the frame's levels. An end past 0 or SIZE is off the axis. */
export interface Spans {
  low: number[];
  high: number[];
  text: string[];
}

export type Note = [text: string, serious: boolean];

export interface Row {
  name: string;
  label: string;
  hint: string;
  /** The label of the method that made the interval. */
  used: string;
  reason?: string;
  /** The share done of a method that is computed on request. */
  done?: number;
  spans?: Spans;
  halos?: [number[], number[]];
  p?: string;
  notes?: Note[];
}

export interface Forest {
  terms: { name: string; at: number | null; text: string }[];
  axis: Axis | null;
  null: number | null;
  room: number;
  tables: Record<string, Spans[] | undefined>;
  page: string;
  before: string | null;
  after: string | null;
}

export type Shares = [covered: number, truthBelow: number, truthAbove: number];

export interface Coverage {
  levels: number[];
  truth: number;
  /** `ends` is base64: a byte for each end, of each sample, at each level. */
  methods: Record<string, { ends: string; shares: Shares[] } | undefined>;
}

export interface Panel {
  tab: string;
  caption: string;
  figures: Figure[];
  coverage?: Coverage;
}

export interface Step {
  number: number;
  dots: [x: number, y: number, group: number][];
  draws: [x: number, y: number, dot: number][];
  boxes: [x: number, y: number, width: number, height: number, title: string][];
  caption: string;
  value: string;
  at: number;
}

interface Stamp {
  serial: number;
  n: number;
  seed: string;
  busy: boolean;
  code?: string;
}

export interface Picture extends Stamp {
  error?: undefined;
  count: number;
  goal: number;
  title: string;
  sample: string;
  term: string;
  estimate: string;
  at: number;
  spread: string;
  /** The characters that an interval's text may take. */
  room: number;
  null: { text: string; advice: string };
  levels: number[];
  rows: Row[];
  /** The axis of the rows. */
  axis: Axis;
  histogram: Figure;
  /** The first bar's position and the step, if each bar is a single value. */
  lattice: [number, number] | null;
  /** Whether the histogram is of the t statistic; null if it cannot be. */
  t: boolean | null;
  fan: Figure | null;
  forest?: Forest;
  panel?: Panel;
  step?: Step;
}

export type Frame = Picture | (Stamp & { error: string });

export interface Controls {
  show: string[];
  rows: boolean;
  levels: number[];
  B: number[];
  n: number[];
  menus: { name: string; label: string; options: string[]; chosen: number }[];
  population?: boolean;
  offline?: boolean;
  /** The class of the still picture that the card replaces. */
  still?: string;
}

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

/** The part of anywidget's model that the card uses. */
export interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  send(command: Command): void;
  on(event: string, listener: (reply: PullReply) => void): void;
  off(event: string, listener: (reply: PullReply) => void): void;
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
