// The time of a call late in a long session, beside that of one early in a new session. Each has its own clone.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PLAN_ENDS, PLAN_OPENS } from "../../src/intents/sentinels.ts";
import { publishedAddress } from "../../src/protocol/address.ts";
import { LAG_MS } from "../../src/session/journal/time-order.ts";
import { cpuSecondsOf } from "./idling.mjs";
import { median, timed } from "./master-ground.mjs";
import { ratioRow, withMaster } from "./side-by-side.mjs";
import { logOf, startConversation } from "./stand-in.mjs";

export const name = "session";

const FILES = 200;
const FUNCTIONS = 20;
const CALLS_IN_A_TURN = 50;
/** The calls, ten at a time. A command may write, so it has the whole tree compared. */
const KINDS = "read search edit read edit read edit read edit command".split(" ");
/** How many calls around each point are timed, and how many sessions there are of the earliest. */
const TIMED = 60;
const NEW_SESSIONS = 3;
const EARLY = 50;
const SETTLING_MS = 1000;

const pathOf = (file) => `src/module-${file % FILES}.js`;
const source = Array.from(
  { length: FUNCTIONS },
  (_, step) => `function step${step}() {\n  return "${step} at 0";\n}\n`,
).join("\n");
const files = Object.fromEntries(Array.from({ length: FILES }, (_, file) => [pathOf(file), source]));

export function measure({ quick }) {
  const late = quick ? 1000 : 5000;
  return withSession(late, async (lateSession) => {
    const sides = { late: { calls: [], cpuMs: 0 }, early: { calls: [], cpuMs: 0 } };
    for (let round = 0; round < NEW_SESSIONS; round++)
      await withSession(EARLY, (earlySession) =>
        timeInTurn({ late: lateSession, early: earlySession }, sides),
      );
    const what = `at a session's ${late.toLocaleString("en-US")}th`;
    const row = (name, figureOf) =>
      ratioRow(name, figureOf(sides.late), "ms", `its ${EARLY}th`, figureOf(sides.early), { atMost: 1.2 });
    return [
      row(`The wait for a call, ${what}`, ({ calls }) => typicalWait(calls)),
      row("The CPU time of its shim and master", ({ calls, cpuMs }) => cpuMs / calls.length),
    ];
  });
}

/** Adds each session's next calls to its side. The CPU time includes the record, which is written later. */
async function timeInTurn(sessions, sides) {
  const addCpu = async (sign) => {
    await sleep(LAG_MS + SETTLING_MS);
    for (const [side, session] of Object.entries(sessions)) sides[side].cpuMs += sign * session.cpuMs;
  };
  await addCpu(-1);
  for (let call = 0; call < TIMED; call++)
    for (const [side, session] of Object.entries(sessions)) sides[side].calls.push(await session.nextCall());
  await addCpu(1);
}

/** The mean of the mix of calls, in which each kind counts with its median. */
function typicalWait(calls) {
  const medianOf = (kind) => median(calls.filter((call) => call.kind === kind).map(({ ms }) => ms));
  return KINDS.reduce((sum, kind) => sum + medianOf(kind), 0) / KINDS.length;
}

/** Uses a session whose next timed calls lie around this one. */
function withSession(call, use) {
  return withMaster({ files }, async (sandbox) => {
    const session = new Session(sandbox, await startConversation(sandbox, ["-p"]));
    while (session.calls < call - TIMED / 2) await session.nextCall();
    return use(session);
  });
}

/**
 * One task that is never committed. Each turn has a prompt and a plan, and works on one more file. Every other edit is
 * to the same file throughout.
 */
class Session {
  calls = 0;

  constructor(sandbox, conversation) {
    Object.assign(this, { sandbox, ...conversation });
  }

  get cpuMs() {
    return (
      1000 * (cpuSecondsOf(this.terminal.pid) + cpuSecondsOf(publishedAddress(this.sandbox).process.pid))
    );
  }

  async nextCall() {
    const number = this.calls++;
    const turn = Math.floor(number / CALLS_IN_A_TURN);
    if (number % CALLS_IN_A_TURN === 0) await this.#beginTurn(turn);
    const kind = KINDS[number % KINDS.length];
    const file = join(this.sandbox.repo, pathOf(number % 4 === 0 ? 0 : turn + 1));
    const { run, ...use } = { ...this.#callOf(kind, file, number), tool_use_id: `call-${number}` };
    const { tool_name: name, tool_input: input, tool_use_id: id } = use;
    this.#transcribe("assistant", { id, content: [{ type: "tool_use", id, name, input }] });
    let ms = await timed(() => this.#hook("PreToolUse", use));
    run?.();
    this.#transcribe("user", {
      content: [{ type: "tool_result", tool_use_id: id, content: `${id}\n${logOf(1000)}` }],
    });
    if (kind !== "read") ms += await timed(() => this.#hook("PostToolUse", use));
    ms += await timed(() => this.#hook("PostToolBatch", {}));
    return { kind, ms };
  }

  #callOf(kind, file_path, number) {
    if (kind === "read") return { tool_name: "Read", tool_input: { file_path } };
    if (kind !== "edit") {
      const command = kind === "search" ? `grep -rn step${number} src` : "npm test";
      return { tool_name: "Bash", tool_input: { command } };
    }
    const step = Math.floor(number / 4) % FUNCTIONS;
    const text = fs.readFileSync(file_path, "utf8");
    const [old_string, new_string] = [
      new RegExp(`"${step} at \\d+"`).exec(text)[0],
      `"${step} at ${number}"`,
    ];
    const run = () => fs.writeFileSync(file_path, text.replace(old_string, new_string));
    return { tool_name: "Edit", tool_input: { file_path, old_string, new_string }, run };
  }

  async #beginTurn(turn) {
    if (turn > 0) await this.#hook("Stop", { last_assistant_message: "That part is done." });
    await this.#hook("UserPromptSubmit", { prompt: "Go on with the steps" });
    const plan = {
      summary: "Finish the steps",
      steps: ["Edit each"],
      changes: [pathOf(0), pathOf(turn + 1)],
    };
    const delta = [PLAN_OPENS, JSON.stringify(plan), PLAN_ENDS].join("\n");
    await this.#hook("MessageDisplay", { message_id: `plan-${turn}`, index: 0, delta, final: true });
  }

  async #hook(name, fields) {
    const answer = await this.send(this.event(name, fields));
    if (/"deny"|"block"|"continue":false/.test(answer)) throw new Error(`${name} was refused: ${answer}`);
  }

  #transcribe(type, message) {
    fs.appendFileSync(
      this.transcript,
      `${JSON.stringify({ type, timestamp: new Date(), cwd: this.sandbox.repo, message })}\n`,
    );
  }
}
