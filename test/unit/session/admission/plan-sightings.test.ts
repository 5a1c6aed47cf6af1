import fc from "fast-check";
import { expect, test } from "vitest";
import { PlanSightings } from "../../../../src/session/admission/plan-sightings.ts";
import { planBlock } from "../../../support/scripted-model.mjs";

test("however two channels overtake each other, the plans are reported as they were stated", () => {
  const stated = fc.array(fc.constantFrom("A", "B", "C"), { maxLength: 8 });
  fc.assert(
    fc.property(stated, fc.array(fc.constantFrom("display", "transcript")), (summaries, order) => {
      const sightings = new PlanSightings();
      const unsent = { display: [...summaries], transcript: [...summaries] };
      const reported = [...order, ...summaries.flatMap(() => ["display", "transcript"])].flatMap(
        (channel) => {
          const summary = unsent[channel].shift();
          return summary ? sightings.newIn({ text: planBlock({ summary }), channel }) : [];
        },
      );
      expect(reported.map(({ value }) => value.summary)).toEqual(summaries);
    }),
    { seed: 6, numRuns: 300 },
  );
});
