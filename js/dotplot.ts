/** Where Step's dots stand, in pixels from the left and from the bottom of their box. */

import { type Dot, SIZE } from "./frame";

export type Point = [x: number, y: number];

export interface Box {
  width: number;
  height: number;
}

const TAG_HEIGHT = 15;
const DIGIT_WIDTH = 6.6;
const DOT_PITCH = 8;

/** Dots that show their values, each on the lowest level where it fits; or none if one cannot. */
export function tagged(dots: Dot[], { width, height }: Box): Point[] | undefined {
  const levels: [left: number, right: number][][] = [];
  const points = dots.map(({ at, text }): Point => {
    const half = (DIGIT_WIDTH * text.length + 8) / 2;
    const x = Math.min(width - half, Math.max(half, (width * at[0]) / SIZE));
    let level = 0;
    while (levels[level]?.some(([left, right]) => left < x + half && x - half < right)) level++;
    levels[level] = [...(levels[level] ?? []), [x - half, x + half]];
    return [x, TAG_HEIGHT * (level + 0.5)];
  });
  return levels.length * TAG_HEIGHT <= height ? points : undefined;
}

/** Plain dots in stacks. A stack that reaches the top widens, so that its dots can be counted. */
export function stacked(dots: Dot[], { width, height }: Box): Point[] {
  const columns = Math.max(1, Math.floor(width / DOT_PITCH));
  const tallest = Math.max(Math.floor(height / DOT_PITCH), Math.ceil(dots.length / columns));
  const heights = Array<number>(columns).fill(0);
  return dots.map(({ at }) => {
    const wanted = (columns * at[0]) / SIZE - 0.5;
    const distances = heights.map((filled, column) =>
      filled < tallest ? Math.abs(column - wanted) : Number.POSITIVE_INFINITY,
    );
    const column = distances.indexOf(Math.min(...distances));
    const pitch = Math.min(DOT_PITCH, height / tallest);
    return [(width * (column + 0.5)) / columns, pitch * (heights[column]++ + 0.5)];
  });
}

/** A scatter plot. Each further copy of a dot stands a little above the last. */
export function scattered(dots: Dot[], { width, height }: Box): Point[] {
  return dots.map((dot, place) => {
    const copies = dots.slice(0, place).filter((other) => other === dot).length;
    return [(width * dot.at[0]) / SIZE, (height * dot.at[1]) / SIZE + 4 * copies];
  });
}
