// Lines and events as the agents wrote them, less the fields that nothing reads.
import { describe, expect, test } from "vitest";
import { recordedEventsIn } from "../../../src/profiles/claude/recorded-events.ts";
import { CodexRecorder } from "../../../src/profiles/codex/recorder.ts";
import { OpenCodeRecorder } from "../../../src/profiles/opencode/recorder.ts";

const timestamp = "2026-01-01T00:00:00.000Z";

describe("Claude Code", () => {
  const line = (type, content, rest) => ({ type, timestamp, message: { id: "m", content, ...rest } });

  test("input counts what was read from the cache and written to it", () => {
    const usage = {
      input_tokens: 1,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 300,
      output_tokens: 4,
    };
    expect(
      recordedEventsIn(line("assistant", [{ type: "redacted_thinking" }], { usage }), false),
    ).toMatchObject([{ kind: "usage", inputTokens: 321, outputTokens: 4 }]);
  });

  test.each([
    ["<tool_use_error>Error: No such tool available: nosuch</tool_use_error>", "syntax_error"],
    ["<tool_use_error>String to replace not found in file.</tool_use_error>", "tool_error"],
    [[{ type: "text", text: "Exit code 1\nInputValidationError" }, { type: "image" }], "tool_error"],
  ])("%j is a %s", (content, outcome) => {
    const block = { type: "tool_result", tool_use_id: "c", is_error: true, content };
    expect(recordedEventsIn(line("user", [block]), false)).toMatchObject([{ outcome }]);
  });

  test("injected text and Claude Code's own messages are not the model's words", () => {
    const text = [{ type: "text", text: "Hello" }];
    const lines = [
      line("user", text),
      line("assistant", text, { model: "<synthetic>" }),
      { type: "attachment" },
      null,
    ];
    expect(lines.flatMap((each) => recordedEventsIn(each, false))).toEqual([]);
  });
});

describe("OpenCode", () => {
  function eventsOf(properties) {
    const events = [];
    const recorder = new OpenCodeRecorder({ record: (event) => events.push(event) }, () => false);
    recorder.follow("s", "/repo", 100);
    recorder.take({ type: properties.info ? "message.updated" : "message.part.updated", properties });
    return events;
  }
  const tool = (name, state) => ({
    part: {
      sessionID: "s",
      messageID: "m",
      type: "tool",
      tool: name,
      callID: "c",
      state: { status: "completed", input: {}, time: { start: 100, end: 101 }, ...state },
    },
  });

  test("cached and reasoning tokens are added back", () => {
    const tokens = { total: 129, input: 51, output: 16, reasoning: 5, cache: { write: 7, read: 50 } };
    const info = {
      id: "m",
      sessionID: "s",
      role: "assistant",
      providerID: "p",
      modelID: "x",
      tokens,
      time: { created: 100 },
    };
    expect(eventsOf({ info })).toMatchObject([{ inputTokens: 108, outputTokens: 21, model: "p/x" }]);
    expect(eventsOf({ info: { ...info, time: { created: 99 } } })).toEqual([]);
  });

  test("a command that is cut short is an error, and a call to no tool keeps its name", () => {
    expect(eventsOf(tool("bash", { metadata: { exit: null } }))[1].outcome).toBe("tool_error");
    expect(eventsOf(tool("invalid", { input: { tool: "nosuch" } }))).toMatchObject([
      { action: { tool: "nosuch" } },
      { outcome: "syntax_error" },
    ]);
  });

  test("a copy of an old call is not recorded", () => {
    expect(eventsOf(tool("bash", { time: { start: 98, end: 99 } }))).toEqual([]);
  });
});

describe("Codex", () => {
  const item = (payload) => ({ timestamp, type: "response_item", payload });
  const script = (id) => item({ type: "custom_tool_call", call_id: id, name: "exec", input: "code" });
  const returned = (id, status, text) =>
    item({
      type: "custom_tool_call_output",
      call_id: id,
      output: [`Script ${status}\nWall time 0.0 seconds\nOutput:\n`, text].map((part) => ({
        type: "input_text",
        text: part,
      })),
    });
  const exited = (id, status) => ({
    timestamp,
    type: "event_msg",
    payload: {
      type: "item_completed",
      item: { type: "CommandExecution", id, status, aggregated_output: "" },
    },
  });
  const hooked = (id) => ({ tool_name: "Bash", tool_input: { command: id }, tool_use_id: id, cwd: "/repo" });

  /** Each call's last outcome, by its command or tool. */
  function outcomesOf(steps, turn = "own") {
    const calls = new Map();
    const record = ({ kind, callId, action, outcome }) => {
      if (kind === "call") calls.set(callId, [action.command ?? action.tool]);
      if (kind === "result") calls.get(callId)[1] = outcome;
    };
    const recorder = new CodexRecorder({ record }, () => false);
    recorder.follow("own", "/repo");
    recorder.beginRolloutTurn(turn);
    for (const step of steps) step.tool_name ? recorder.ask(step) : recorder.read(step);
    return [...calls.values()].map((call) => call.join(" "));
  }

  test.each([
    [
      "each call in a script is a step, and the script is none",
      [
        script("s"),
        hooked("a"),
        exited("a", "completed"),
        hooked("b"),
        exited("b", "failed"),
        returned("s", "completed", ""),
      ],
      ["a ok", "b tool_error"],
    ],
    [
      "a call that never starts takes its script's error",
      [script("s"), hooked("a"), returned("s", "failed", "Script error:\napply_patch verification failed")],
      ["a tool_error"],
    ],
    [
      "a command that outlasts its script is judged when it ends",
      [script("s"), hooked("a"), returned("s", "completed", '{"session_id":80558}'), exited("a", "failed")],
      ["a tool_error"],
    ],
    [
      "a script that cannot be parsed is a step",
      [script("s"), returned("s", "failed", "Script error:\nSyntaxError: Unexpected end of input")],
      ["exec syntax_error"],
    ],
    [
      "a direct call keeps Codex's own account of it",
      [
        item({ type: "function_call", call_id: "a", name: "exec_command", arguments: '{"cmd":"a"}' }),
        hooked("a"),
        exited("a", "failed"),
        item({ type: "function_call_output", call_id: "a", output: "Output:" }),
      ],
      ["a tool_error"],
    ],
  ])("%s", (_name, steps, expected) => {
    expect(outcomesOf(steps)).toEqual(expected);
  });

  test("a turn that no hook has named is history", () => {
    const steps = [script("s"), returned("s", "completed", "")];
    expect([outcomesOf(steps), outcomesOf(steps, "inherited")]).toEqual([["exec ok"], []]);
  });
});
