// Stands in for Claude Code where its own time and memory would hide the shim's. The real one answers the trial start.
import { once } from "node:events";
import fs from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { LAG_MS } from "../../src/session/journal/time-order.ts";
import { BareTerminal } from "./bare-terminal.mjs";

/** Returns the path of a `claude` that runs this shell script. */
export function standIn(sandbox, script) {
  const trial = `case "$*" in *--version* | *--init-only*) exec "${sandbox.bin}/claude" "$@" ;; esac`;
  const folder = fs.mkdtempSync(join(sandbox.root, "stand-in-"));
  return sandbox.write(join(folder, "claude"), `#!/bin/sh\n${trial}\n${script}\n`, 0o755);
}

/** A wrapped agent that has had its prompt and echoes every key. The caller sends its hooks and writes its transcript. */
export async function startConversation(sandbox, args = []) {
  const agent = standIn(sandbox, 'stty raw -echo; echo "READY $2 $4."; exec cat');
  // The first start runs the trial, which a user's does once a day.
  const first = new BareTerminal(sandbox, ["tether", "wrap", agent]);
  await first.shows(/READY/);
  await first.close();

  const terminal = new BareTerminal(sandbox, ["tether", "wrap", agent, ...args]);
  const [, session_id, settings] = await terminal.shows(/READY (\S+) (\S+)\.\r?\n/);
  const [{ url, headers }] = JSON.parse(sandbox.read(settings)).hooks.Stop[0].hooks;
  const slug = sandbox.repo.replace(/[^a-zA-Z0-9]/g, "-");
  const transcript = join(sandbox.home, ".claude/projects", slug, `${session_id}.jsonl`);
  fs.mkdirSync(dirname(transcript), { recursive: true });

  const event = (hook_event_name, fields) =>
    piecesOf({ session_id, transcript_path: transcript, cwd: sandbox.repo, hook_event_name, ...fields });
  async function send(pieces) {
    const sent = Readable.from(pieces).pipe(request(url, { method: "POST", headers }));
    const [response] = await once(sent, "response");
    if (response.statusCode !== 200) throw new Error(`a hook was answered ${response.statusCode}`);
    return text(response);
  }
  await send(event("UserPromptSubmit", { prompt: "Read the logs" }));
  return { terminal, transcript, event, send };
}

/** The transcript's two lines for a command and what it printed. */
export function commandLines(id, output) {
  // Old enough to be recorded at once: the journal gives late lines some time to come.
  const timestamp = new Date(Date.now() - LAG_MS);
  const line = (type, message) => `${JSON.stringify({ type, timestamp, message })}\n`;
  const call = { type: "tool_use", id, name: "Bash", input: { command: `cat ${id}.log` } };
  const result = { type: "tool_result", tool_use_id: id, content: output };
  return line("assistant", { id, content: [call] }) + line("user", { content: [result] });
}

export function logOf(bytes) {
  const line = 'src/auth/middleware.ts:42: expected "Bearer", and got nothing from the client at all\n';
  return line.repeat(Math.ceil(bytes / line.length));
}

function piecesOf(event) {
  const [bytes, size] = [Buffer.from(JSON.stringify(event)), 64 * 1024];
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
}
