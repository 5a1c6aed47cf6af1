// Where the boxes and arrows of the graph go.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { IntentView } from "../../../intents/intent-view.ts";
import type { Conflict } from "../../../intents/verdict.ts";
import type { IntentIdentity } from "../parts/who.tsx";

const NODE = { width: 256, height: 72 };
const LABEL = { width: 156, height: 40 };
const MOST_ARROWS_EACH = 4;
const STATE_OF_OTHER: Record<Conflict["activity"], string> = {
  working: "active",
  idle: "idle",
  queued: "held",
  unmerged: "unmerged",
};

export type Box = Record<"left" | "top" | "width" | "height", number>;

export interface WaitLayout {
  width: number;
  height: number;
  nodes: (IntentIdentity & { state: string; box: Box })[];
  edges: { key: string; waiter: string; conflict: Conflict; path: string; box: Box }[];
}

/** Lays the graph out from left to right: each waiter points at what it waits for. */
export function layOutWaits(waiters: IntentView[]): WaitLayout {
  const waits = waiters.flatMap(({ id, conflicts }) =>
    worthDrawing(conflicts).map((conflict) => ({ id, conflict })),
  );
  const others = waits.map(({ conflict }) => ({
    ...conflict,
    id: conflict.intent,
    state: conflict.paused ? "paused" : STATE_OF_OTHER[conflict.activity],
  }));
  const nodes = [...new Map([...others, ...waiters].map((node) => [node.id, node])).values()];

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 14, edgesep: 14, ranksep: 88, marginx: 16, marginy: 16 });
  for (const { id } of nodes) graph.setNode(id, { ...NODE });
  for (const { id, conflict } of waits) graph.setEdge(id, conflict.intent, { ...LABEL, labelpos: "c" });
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: nodes.map((node) => ({ ...node, box: boxOf(graph.node(node.id)) })),
    edges: waits.map(({ id, conflict }) => {
      const edge = graph.edge(id, conflict.intent);
      const path = pathOf(
        boxOf(graph.node(id)),
        edge.points?.slice(1, -1) ?? [],
        boxOf(graph.node(conflict.intent)),
      );
      return { key: `${id} ${conflict.intent}`, waiter: id, conflict, path, box: boxOf(edge) };
    }),
  };
}

/** The conflicts that get an arrow. A place in the queue gets one only if it is the whole reason, or a queue of ten would have 45 arrows. */
function worthDrawing(conflicts: Conflict[]): Conflict[] {
  const overClaims = conflicts.filter(({ activity }) => activity !== "queued");
  return overClaims.length > 0 ? overClaims.slice(0, MOST_ARROWS_EACH) : conflicts.slice(-1);
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Point & typeof NODE>): Box {
  return { left: Math.round(x - width / 2), top: Math.round(y - height / 2), width, height };
}

/** An arrow's path: level through each column, of labels and of boxes in turn, and curved between them. */
function pathOf(from: Box, bends: Point[], to: Box): string {
  const levels = bends.map(({ x, y }, index) => {
    const half = (index % 2 ? NODE : LABEL).width / 2;
    return { start: x - half, end: x + half, y };
  });
  let [x, y] = [from.left + from.width, from.top + from.height / 2];
  let path = `M${x},${y}`;
  for (const next of [...levels, { start: to.left - 9, end: to.left - 2, y: to.top + to.height / 2 }]) {
    const middle = (x + next.start) / 2;
    path += `C${middle},${y} ${middle},${next.y} ${next.start},${next.y}H${next.end}`;
    [x, y] = [next.end, next.y];
  }
  return path;
}
