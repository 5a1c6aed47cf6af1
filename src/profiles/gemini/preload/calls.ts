// Holds each tool call until the shim has answered. Every mode, and every subagent, takes its tools from a registry.
import { join } from "node:path";
import type { Answer } from "../../kit/events.ts";
import type { PreloadEvent } from "../protocol.ts";
import { around, type Core, type Invocation, type LoopContext, spokenIn, type Tool } from "./core.ts";
import { refuseVersion } from "./refuse.ts";
import type { Shim } from "./shim.ts";

export function guardCalls(core: Core, shim: Shim): void {
  // Whose each registry is, and who last took each tool from one.
  const contexts = new WeakMap<object, LoopContext>();
  const guardedBuilds = new WeakSet<Tool["build"]>();
  const guarded = new WeakSet<Invocation>();

  // A trial is headless, and a release could take its tools from elsewhere in just one mode.
  around(core.BaseDeclarativeTool.prototype, "build", (build, tool, params) => {
    const invocation = build(params);
    around(invocation, "execute", (execute, _, ...args) =>
      guarded.has(invocation) || tool.isReadOnly
        ? execute(...args)
        : refuseVersion(`${tool.name} has no guard`),
    );
    return invocation;
  });
  around(core.GeminiChat.prototype, "sendMessageStream", (original, { loopContext }, ...args) => {
    contexts.set(loopContext.toolRegistry, loopContext);
    return original(...args);
  });
  around(core.ToolRegistry.prototype, "getTool", (original, registry, name) => {
    const tool = original(name);
    if (!tool) return undefined;
    contexts.set(tool, contexts.get(registry) ?? { config: registry.config });
    // A subagent's tools are copies, which bring a guarded `build` along.
    if (guardedBuilds.has(tool.build)) return tool;
    around(tool, "build", (build, self, params) =>
      guard(build(params), self, contexts.get(self) ?? { config: registry.config }),
    );
    guardedBuilds.add(tool.build);
    return tool;
  });

  /** The shim is asked once: before the user would be, or else before the tool runs. A call that is altered is built anew. */
  function guard(invocation: Invocation, tool: Tool, context: LoopContext): Invocation {
    let asked: Promise<Answer | undefined> | undefined;
    let wasUserAsked = false;
    guarded.add(invocation);
    const verdict = async (signal: AbortSignal): Promise<Answer> => {
      asked ??= shim.ask(callEvent(core, invocation, tool, context), signal);
      return (await asked) ?? { action: "refuse", tellAgent: shim.link.refusal };
    };

    around(invocation, "shouldConfirmExecute", async (original, _, signal, ...rest) => {
      const { action } = await verdict(signal);
      if (action === "refuse" || action === "halt") return false;
      // This throws if a policy denies the call, even one that only prints a plan.
      const prompt = await original(signal, ...rest);
      if (!prompt || action === "approve") return false;
      wasUserAsked = true;
      if (prompt.type !== "ask_user") void shim.tell({ kind: "userAsked", ...spokenIn(context) });
      return prompt;
    });
    around(invocation, "execute", async (original, _, options, ...rest) => {
      const answer = await verdict(options.abortSignal);
      if (wasUserAsked) void shim.tell({ kind: "userAnswered", ...spokenIn(context) });
      if (answer.action !== "refuse" && answer.action !== "halt") return original(options, ...rest);
      const error = {
        message: answer.tellAgent,
        type: answer.action === "halt" ? "stop_execution" : "policy_violation",
      };
      return { llmContent: error.message, returnDisplay: error.message, error };
    });
    return invocation;
  }
}

function callEvent(core: Core, invocation: Invocation, tool: Tool, context: LoopContext): PreloadEvent {
  const { config } = context;
  const edit = ["write_file", "replace"].includes(tool.name) && {
    file_path: invocation.toolLocations()[0]?.path,
    mendsEscapes: !config.getDisableLLMCorrection() || !/^gemini-[23]\b/.test(config.getActiveModel()),
  };
  return {
    kind: "call",
    ...spokenIn(context),
    tool: tool.name,
    input: { ...invocation.params, ...edit },
    isReadOnly: tool.serverName !== undefined && tool.isReadOnly === true,
    isDrafting: config.isPlanMode(),
    notes: [config.storage.getProjectTempDir(), join(core.Storage.getGlobalGeminiDir(), "GEMINI.md")],
  };
}
