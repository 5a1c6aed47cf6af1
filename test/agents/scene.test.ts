import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { checkScene } from "../support/check-scene.ts";
import { FASTIFY, PROJECT } from "../support/sandbox.mjs";

// The install test plays it in terminals.
test("B waits for A and resumes with a handoff, and C never waits", async () => {
  await checkScene("headless", newSandbox({ tree: FASTIFY, files: {} }));
});

// It checks each step itself.
test("the demo says that the model is scripted, and plays its story to a green base branch", async () => {
  const { code, stdout, stderr } = await newSandbox().start(["node", `${PROJECT}/demo/main.mjs`]).ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /model is scripted.*held by claude.*synced.*allow-6xx landed.*gone back to the agent/s,
  );
  expect(stdout).toMatch(/\+ +if \(!Number.isInteger\(code\).* > 699.*Number\(process.env/s);
});
