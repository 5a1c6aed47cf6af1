import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { checkScene } from "../support/check-scene.ts";
import { FASTIFY, PROJECT } from "../support/sandbox.mjs";

// The install test plays it in terminals.
test("B waits for A and resumes with a handoff, and C never waits", async () => {
  await checkScene("headless", newSandbox({ tree: FASTIFY, files: {} }));
});

test("the demo says that the model is scripted, plays the scene, and merges its branches", async () => {
  const { code, stdout } = await newSandbox().start(["node", `${PROJECT}/demo/main.mjs`]).ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(/model is scripted[\s\S]*held by claude[\s\S]*While you waited/);
  expect(stdout).toMatch(/git merge allow-6xx.*\+ +if \(!Number.isInteger\(intValue\).* > 699/s);
});
