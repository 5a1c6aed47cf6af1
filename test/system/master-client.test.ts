import { expect, test } from "vitest";
import { MasterClient, noTeam } from "../../src/protocol/client.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { newSandbox } from "../support/acting.ts";

test("a client that is closed while it connects leaves no connection to keep its process alive", async () => {
  const sandbox = newSandbox();
  await sandbox.tether(["master", "start"]);
  const client = new MasterClient(await findWorkspace(sandbox.repo), noTeam);
  const connecting = client.connect();
  client.close();
  await expect(connecting).rejects.toThrow("this session has ended");
  expect(client.isConnected).toBe(false);
});
