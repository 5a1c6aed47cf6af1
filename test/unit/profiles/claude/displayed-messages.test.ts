import fc from "fast-check";
import { expect, test } from "vitest";
import { DisplayedMessages } from "../../../../src/profiles/claude/displayed-messages.ts";

test("chunks of several messages, in any order, give each whole message once", () => {
  const shuffled = fc
    .array(fc.array(fc.string(), { minLength: 1, maxLength: 12 }), { maxLength: 3 })
    .chain((messages) => {
      const chunks = messages.flatMap((deltas, id) =>
        deltas.map((delta, index) => ({
          message_id: `${id}`,
          index,
          delta,
          final: index === deltas.length - 1,
        })),
      );
      return fc.tuple(fc.constant(messages), fc.shuffledSubarray(chunks, { minLength: chunks.length }));
    });
  fc.assert(
    fc.property(shuffled, ([messages, chunks]) => {
      const displayed = new DisplayedMessages();
      const texts = chunks.flatMap((chunk) => displayed.add(chunk) ?? []);
      expect(texts.sort()).toEqual(messages.map((deltas) => deltas.join("")).sort());
      expect(displayed.isStreaming).toBe(false);
    }),
    { seed: 5 },
  );
});
