// What the live view shows, and which row is chosen. It has no I/O.
import { truncate } from "../../../../core/text.ts";
import { type Line, styled } from "../../../views/output.ts";
import type { Size } from "./screen.ts";

const MARGIN = "  ";

export interface Row {
  /** The intent's id. */
  id: string;
  label: string;
  /** What tells its present hold from any other. Absent unless it is held. */
  hold: string | undefined;
  replanEndsIt: boolean;
  line: Line;
  details: string[];
}

export interface Board {
  heading: string;
  rows: Row[];
  /** The sessions and the queue. */
  below: Line[];
}

/**
 * The chosen row on a newer board. The choice follows its intent, and is never passed on: it ends if that has gone, or
 * has a hold that the user has not chosen, so that a key which was on its way does nothing.
 */
export function follow(chosen: Row | undefined, { rows }: Board): Row | undefined {
  const now = rows.find(({ id }) => id === chosen?.id);
  return now?.hold === undefined || now.hold === chosen?.hold ? now : undefined;
}

/** The row above or below. With none chosen, the first that is held, or else the first. */
export function move(chosen: Row | undefined, { rows }: Board, step: 1 | -1): Row | undefined {
  if (!chosen) return rows.find(({ hold }) => hold !== undefined) ?? rows[0];
  return rows[rows.findIndex(({ id }) => id === chosen.id) + step] ?? chosen;
}

/** A line for each of the terminal's rows, scrolled so that the chosen row is among them. */
export function layOut(board: Board, chosen: Row | undefined, message: string, size: Size): Line[] {
  const blocks = board.rows.map(({ id, line, details }): Line[] => [
    [id === chosen?.id ? styled("cyan", "> ") : MARGIN, line].flat(),
    ...details.flatMap((detail) => wrap(detail, size.columns - 6)).map((part) => `      ${part}`),
  ]);
  const body = [...blocks.flat(), ...board.below.map((line) => [MARGIN, line].flat())];
  const footer = wrap(message, size.columns).slice(0, 3);
  const room = Math.max(1, size.rows - footer.length - 2);

  const index = board.rows.findIndex(({ id }) => id === chosen?.id);
  const start = blocks.slice(0, Math.max(0, index)).flat().length;
  const top = Math.min(start, Math.max(0, start + (blocks[index]?.length ?? 0) - room));
  const unseen = body.length - Math.min(room, body.length - top);
  const keys = `↑↓ choose  a allow  r ${chosen?.replanEndsIt ? "end to replan" : "replan"}  d diff  l land  q quit`;
  return [
    [styled("bold", `${MARGIN}${board.heading}`)],
    ...Array.from({ length: room }, (_, row) => body[top + row] ?? ""),
    ...footer,
    [styled("dim", unseen > 0 ? `${keys}  (${unseen} more lines)` : keys)],
  ]
    .slice(0, size.rows)
    .map((line) => clip(line, size.columns));
}

/** Breaks a text at spaces where it can. An empty one is one empty line. */
function wrap(text: string, width: number): string[] {
  const most = Math.max(1, width);
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{1,${most}}`, "gu")) ?? [""];
}

function clip(line: Line, width: number): Line {
  let left = width;
  return [line].flat().map((part) => {
    const whole = typeof part === "string" ? part : part.text;
    const text = left > 0 ? truncate(whole.replaceAll("\t", " "), left) : "";
    left -= [...text].length;
    return typeof part === "string" ? text : { ...part, text };
  });
}
