// The main job: a plan, a hold and a handoff. Headless, these are each agent's smoke tests.
import { describe, expect, test } from "vitest";
import { FILES, intents, newSandbox, SIGN_IN, submissions } from "../acting.ts";
import { AUTH, SIGN_OUT, stepsOf } from "./steps.ts";

export function describeBasics(driver, mode) {
  const { writeOut, planAndWrite, heldAgent, expectWrittenAndDone } = stepsOf(driver, mode);

  describe(`${driver.name}, ${mode}`, () => {
    test("reads need no plan; a plan beside its write costs no turn or permission prompt, and is submitted once", async () => {
      const sandbox = newSandbox();
      const model = await sandbox.model([[driver.read(sandbox.path(AUTH))], ...planAndWrite(sandbox)]);
      await expectWrittenAndDone(
        sandbox,
        await driver.start(mode, sandbox, model, { asksForShell: true, hasSnapshots: true }),
      );
      expect(model.requests).toHaveLength(3);
      expect(model.requests[1].news).toContain(SIGN_OUT);
      expect(model.requests[2].raw).not.toContain("#| ");
      expect(model.requests[2].news).not.toMatch(/was not run|permission|rejected|can't be checked/i);
      expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
      expect(await intents(sandbox)).toMatchObject([{ state: "unmerged", changed_files: ["out.txt"] }]);
      expect(JSON.stringify(model.requests[0].body)).toContain("state your plan");
      expect(sandbox.git("status", "--porcelain")).toBe("?? out.txt\n");
    });

    test("a held write is refused once with a handoff when the holder has finished, and then lands", async () => {
      const { sandbox, colleague, model, agent } = await heldAgent((sandbox) => [
        ...planAndWrite(sandbox),
        [writeOut(sandbox)],
      ]);
      sandbox.write(AUTH, FILES[AUTH].replace("signIn()", "signIn(user)"));
      await colleague.finish();
      await expectWrittenAndDone(sandbox, agent);
      expect(model.requests[1].news).toMatch(
        /a colleague on branch main finished "Rewrite sign-in".*signIn\(user\)/s,
      );
      expect(model.heard()).not.toMatch(/tether allow|Ctrl-\]/);
    });
  });
}
