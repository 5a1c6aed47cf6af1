import fc from "fast-check";
import { expect, test } from "vitest";
import { layOutWaits } from "../../../src/dashboard/page/views/wait-layout.ts";

const overlap = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

test("whoever waits for whom, each has a box of its own and an arrow, and no box or caption covers another", () => {
  const conflict = fc.record({
    intent: fc.nat(9).map(String),
    activity: fc.constantFrom("working", "queued"),
  });
  const waits = fc.array(
    fc.uniqueArray(conflict, { minLength: 1, maxLength: 5, selector: ({ intent }) => intent }),
    { minLength: 1, maxLength: 8 },
  );
  const property = fc.property(waits, (lists) => {
    const waiters = lists
      .map((conflicts, index) => ({
        id: String(index),
        conflicts: conflicts.filter(({ intent }) => intent !== String(index)),
      }))
      .filter(({ conflicts }) => conflicts.length > 0);
    fc.pre(waiters.length > 0);
    const { nodes, edges } = layOutWaits(waiters);
    for (const { id } of waiters) {
      expect(nodes.filter((node) => node.id === id)).toHaveLength(1);
      expect(edges.find(({ key }) => key.startsWith(`${id} `)).path).toMatch(/^M[\d.,CH -]+$/);
    }
    const boxes = [...nodes, ...edges].map(({ box }) => box);
    expect(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});
