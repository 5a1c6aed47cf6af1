// Types the page into real terminals. Its first block, the install, is what test/slow/install.test.ts does.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { newSandbox } from "../../support/acting.ts";
import { blocksOf } from "../../support/manual.ts";
import { say } from "../../support/scripted-model.mjs";
import { openTerminal } from "../../support/terminal.ts";

const [, wrapping, working, held, ...afterwards] = blocksOf("docs/guide/getting-started.md")
  .filter(({ language }) => language !== "text")
  .map(({ text }) => text);

test("the first wrapped agent starts and answers", async () => {
  const sandbox = newSandbox({ folder: "home/your/project" });
  // As for most users, who have one agent.
  for (const agent of ["opencode", "codex"]) rmSync(`${sandbox.bin}/${agent}`);
  const model = await sandbox.model([[say("Hello from the model.")]]);
  const terminal = openTerminal(sandbox, ["bash", "-e", "-c", wrapping], {
    cwd: sandbox.home,
    env: { ANTHROPIC_BASE_URL: model.url },
  });
  await terminal.submit("Hello");
  await terminal.shows("Hello from the model.");
  expect(String(terminal.output())).toContain("its guard loads");
});

test("two terminals show the hold as the page does", async () => {
  const sandbox = newSandbox();
  sandbox.write(`${sandbox.home}/.gitconfig`, "[user]\nname = laptop\nemail = laptop@example.com\n");
  sandbox.onClose(() => sandbox.tether(["master", "stop"], { cwd: `${sandbox.home}/trial` }));
  const [first, second] = [openShell(sandbox), openShell(sandbox)];

  await first.follow(working);
  await second.follow(held);
  expect(sandbox.read(`${sandbox.home}/trial/greeting.txt`)).toBe("hello\n");
  first.press("\r");
  for (const block of afterwards) await second.follow(block);
});

/** Its screen must read as the page does, but for ids and for the rest of a line after "…". */
function openShell(sandbox) {
  const terminal = openTerminal(sandbox, ["bash", "--norc"], { env: { PS1: "$ " }, columns: 300 });
  const steady = (text) =>
    text
      .replace(/\b[\da-f]{8,12}\b/g, "ID")
      .replaceAll(sandbox.home, "/home/ada")
      .replace(/(?<=^tether: (?:held .*?"|the two share one checkout)\. ).*/gm, "…");
  const screen = () => steady(terminal.screen());
  let expected = "";
  return {
    press: terminal.press,
    async follow(block) {
      for (const line of block.split(/(?<=\n)/)) {
        if (line.startsWith("$ ")) {
          await expect.poll(screen).toBe(steady(`${expected}$`));
          terminal.press(`${line.slice(2, -1)}\r`);
        }
        expected += line;
      }
      await expect.poll(() => screen().replace(/\n\$$/, "")).toBe(steady(expected.trimEnd()));
    },
  };
}
