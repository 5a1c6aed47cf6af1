// The samples are lines and events as the agents wrote them, less the fields that nothing reads.
import fc from "fast-check";
import { expect, test } from "vitest";
import { ZodError } from "zod";
import { recordedEventsIn } from "../../../src/profiles/claude/recorded-events.ts";
import { eventsIn } from "../../../src/profiles/claude/transcript.ts";
import { CodexRecorder } from "../../../src/profiles/codex/recorder.ts";
import { EventParser } from "../../../src/profiles/opencode/event-parser.ts";
import { OpenCodeRecorder } from "../../../src/profiles/opencode/recorder.ts";
import { mutatedJson, runs } from "../../support/fuzzing.ts";

const timestamp = "2026-01-01T00:00:00.000Z";
const PATCH = "*** Begin Patch\n*** Add File: a\n+b\n*** End Patch";
const usage = { input_tokens: 1, output_tokens: 2 };

const line = (type, block) => ({
  type,
  timestamp,
  cwd: "/repo",
  message: { id: "m", content: [block], usage },
});
const CLAUDE = [
  line("assistant", { type: "text", text: "Hello" }),
  line("assistant", { type: "tool_use", id: "c", name: "Edit", input: { file_path: "a", new_string: "b" } }),
  line("user", {
    type: "tool_result",
    tool_use_id: "c",
    is_error: true,
    content: [{ type: "text", text: "No" }],
  }),
];

const item = (payload, type = "response_item") => ({ timestamp, type, payload });
const CODEX = [
  item({ type: "message", role: "assistant", content: [{ type: "output_text", text: "Hello" }] }),
  item({ type: "function_call", call_id: "a", name: "exec_command", arguments: '{"cmd":"ls"}' }),
  item(
    { type: "item_completed", item: { type: "CommandExecution", id: "a", status: "failed" } },
    "event_msg",
  ),
  item({ type: "custom_tool_call", call_id: "b", name: "apply_patch", input: PATCH }),
  item({ type: "custom_tool_call_output", call_id: "b", output: "Done" }),
  item({ usage }, "token_usage_record"),
];

const time = { created: 1, start: 1, end: 2 };
const tokens = { input: 1, output: 1, reasoning: 0, cache: { read: 0, write: 0 } };
const part = (fields) => ({
  type: "message.part.updated",
  properties: { part: { id: "p", sessionID: "s", messageID: "m", ...fields } },
});
const OPENCODE = [
  {
    type: "message.updated",
    properties: {
      info: { id: "m", sessionID: "s", role: "assistant", providerID: "p", modelID: "x", time, tokens },
    },
  },
  part({ type: "text", text: "Hello", time }),
  part({
    type: "tool",
    tool: "apply_patch",
    callID: "c",
    state: { status: "completed", input: { patchText: PATCH }, time },
  }),
];

function readClaude(lines, record) {
  for (const each of lines) {
    recordedEventsIn(each, false).forEach(record);
    try {
      eventsIn(each).forEach(record);
    } catch (error) {
      // The tail logs such a line as malformed.
      if (!(error instanceof ZodError)) throw error;
    }
  }
}

function readCodex(lines, record) {
  const recorder = new CodexRecorder({ record }, () => false);
  recorder.follow("turn", "/repo");
  recorder.beginRolloutTurn("turn");
  for (const each of lines) recorder.read(each);
}

function readOpenCode(events, record) {
  const recorder = new OpenCodeRecorder({ record }, () => false);
  const onText = (_, text) => record({ at: 0, kind: "text", text });
  const parser = new EventParser({ onText, onStatus() {}, log: { warn() {}, debug() {} } });
  recorder.follow("s", "/repo", 0);
  parser.follow("s", 0);
  for (const each of events) for (const reader of [recorder, parser]) reader.take(each);
}

test.each([
  ["Claude Code", CLAUDE, readClaude],
  ["Codex", CODEX, readCodex],
  ["OpenCode", OPENCODE, readOpenCode],
])("any value in any field of %s's gives only well-formed events", (_, sample, read) => {
  const eventsOf = (lines) => {
    const events = [];
    read(lines, (event) => events.push(event));
    return events;
  };
  expect(eventsOf(sample).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["text", "call", "result", "usage"]),
  );
  const property = fc.property(mutatedJson([sample]), (lines) => {
    for (const { at, text = "", output = "", callId = "", inputTokens = 0, outputTokens = 0 } of eventsOf(
      lines,
    )) {
      expect([at, inputTokens, outputTokens].filter((number) => !Number.isSafeInteger(number))).toEqual([]);
      expect([text, output, callId].filter((each) => typeof each !== "string")).toEqual([]);
    }
  });
  fc.assert(property, runs(500));
});

test("a line with an unreadable time and a fraction of a token is still recorded", () => {
  const message = { content: [], usage: { input_tokens: 1.6, output_tokens: -1 } };
  const [event] = recordedEventsIn({ type: "assistant", timestamp: "soon", message }, false);
  expect(event).toMatchObject({ inputTokens: 2, outputTokens: 0 });
  expect(event.at).toBeGreaterThan(Date.parse("2020-01-01"));
});
