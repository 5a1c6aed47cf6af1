import { expect, test, vi } from "vitest";
import { serveHookCommands } from "../../../../src/profiles/kit/hook-command.ts";
import { serveHooks } from "../../../../src/shim/hooks/endpoint.ts";
import { run } from "../../../../src/system/subprocess.ts";
import { newSandbox } from "../../../support/acting.ts";

test.each(["as it is", "with no curl"])(
  "on this machine %s, a hook is told its name, and a blocking one refuses unless it is answered",
  async (machine) => {
    const sandbox = newSandbox({ git: false });
    if (machine === "with no curl") vi.stubEnv("PATH", sandbox.bin);
    const trial = {
      scratchFolder: sandbox.repo,
      serveHooks: (handler) => serveHooks(handler, { warn() {} }),
    };
    const commands = await serveHookCommands(
      { agent: "Acme", shell: "/bin/sh" },
      trial,
      async (event, _, name, sendAhead) => {
        if (event.ahead) sendAhead(event.ahead);
        await new Promise(setImmediate);
        return { name, tool: event.tool.trim() };
      },
    );
    sandbox.onClose(commands.close);
    const fire = (command, event) =>
      run(
        { file: "/bin/sh", args: ["-c", command] },
        { cwd: sandbox.repo, input: JSON.stringify(event), timeoutMs: 60_000 },
      );
    const refusal = { code: 2, stdout: "", stderr: expect.stringContaining("This call was not run") };

    const blocking = commands.blocking("preToolUse");
    expect(await fire(blocking, { tool: "a" })).toMatchObject({
      code: 0,
      stdout: '{"name":"preToolUse","tool":"a"}',
    });
    expect(await fire(blocking, {})).toMatchObject(refusal);
    expect(await fire(blocking, { ahead: [1], tool: "a" })).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^\[1\]\n\{/),
    });
    expect(await fire(blocking, { ahead: [1] })).toMatchObject({ code: 2 });
    commands.close();
    expect(await fire(blocking, { tool: "a" })).toMatchObject(refusal);
    expect(await fire(commands.reporting("stop"), { tool: "a" })).toMatchObject({ code: 1, stdout: "" });
  },
);
