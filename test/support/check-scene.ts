import { expect } from "vitest";
import { reaches, startAgent } from "./acting.ts";
import { castScene, FILE } from "./scene.mjs";

export async function checkScene(mode, sandbox) {
  const { a, b, c, aFinishes } = await castScene(sandbox);
  const agentA = await startAgent(mode, sandbox, a.model, a.options);
  await aFinishes.reached;
  expect(a.hasEdited()).toBe(true);
  const intentA = await reaches(sandbox, a.summary, { state: "active", agent: "claude", branch: a.branch });

  const agentB = await startAgent(mode, sandbox, b.model, b.options);
  await reaches(sandbox, b.summary, { state: "held", blocked_by: [intentA.id], worktree: b.options.cwd });
  const why = `held by claude ${intentA.id.slice(0, 8)} on ${a.branch}, which also changes ${FILE}#Reply.code: "${a.summary}"`;
  await expect.poll(agentB.shown).toContain(`held by claude ${intentA.id.slice(0, 8)} on ${a.branch}`);
  for (const part of [a.summary, `also changes ${FILE}#Reply.code`]) expect(agentB.shown()).toContain(part);
  expect((await sandbox.tether(["status"])).stdout).toContain(why);
  if (agentB.terminal) await expect.poll(agentB.terminal.title).toContain(why);

  const agentC = await startAgent(mode, sandbox, c.model, c.options);
  await expect.poll(agentC.said).toContain(`Done: ${c.summary}.`);
  expect(c.hasEdited()).toBe(true);
  const intentC = await reaches(sandbox, c.summary, {});
  expect((await sandbox.json(["log", intentC.id])).map(({ event }) => event)).not.toContain("hold");
  expect(await agentC.quit()).toMatchObject({ code: 0 });

  expect(sandbox.git("-C", b.options.cwd, "status", "--porcelain")).toBe("");
  expect(b.model.requests).toHaveLength(2);

  aFinishes.open();
  await expect.poll(agentA.said).toContain(`Done: ${a.summary}.`);
  expect(await agentA.quit()).toMatchObject({ code: 0 });
  await expect.poll(agentB.said).toContain(`Done: ${b.summary}.`);
  expect(b.hasEdited()).toBe(true);
  expect(b.model.requests[2].news).toContain(
    `a colleague on branch ${a.branch} finished "${a.summary}". They changed ${FILE}.`,
  );
  if (agentB.terminal) {
    await expect.poll(agentB.shown).not.toContain("held by");
    expect(agentB.terminal.title()).not.toContain("held by");
  }
  expect(await agentB.quit()).toMatchObject({ code: 0 });
  expect(sandbox.git("-C", b.options.cwd, "status", "--porcelain")).toBe(` M ${FILE}\n`);
}
