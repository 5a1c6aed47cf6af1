// The `edit` command: view and change files, within the sandbox's policy.
import { PLACEHOLDER, REDACTED } from "../../core/redaction.ts";
import type { Sandbox } from "../../system/sandbox/sandbox.ts";
import { changeFile, type NewContent } from "./edit/changes.ts";
import { readFileIfAny, replaceFile } from "./edit/disk.ts";
import { parseRequest, type ViewRequest, type WriteRequest } from "./edit/request.ts";
import { view } from "./edit/view.ts";
import type { PreparedCall, Tool } from "./tool.ts";

type Resolver = Pick<Sandbox, "resolve">;

const USAGE =
  "edit view PATH [FROM-TO] | write|append PATH | insert PATH LINE | replace PATH OLD NEW (text on stdin)";
const HELP = `edit view PATH [FROM-TO]
edit write|append PATH, with the text on stdin
edit insert PATH LINE, with the text on stdin (goes after LINE; 0 is the top)
edit replace PATH 'OLD' 'NEW', or edit replace PATH with stdin such as:
return a - b
=======
return a + b`;

export function editTool({ sandbox }: { sandbox: Resolver }): Tool {
  return {
    name: "edit",
    usage: USAGE,
    help: HELP,
    prepare(action) {
      const request = parseRequest(action);
      return request.verb === "view" ? prepareView(request, sandbox) : prepareWrite(request, sandbox);
    },
  };
}

function prepareView(request: ViewRequest, sandbox: Resolver): PreparedCall {
  return {
    reads: sandbox.resolve(request.path, "read"),
    effect: { kind: "none" },
    run: async () => ({ output: view(sandbox.resolve(request.path, "read"), request) }),
  };
}

function prepareWrite(request: WriteRequest, sandbox: Resolver): PreparedCall {
  const { path } = request;
  const file = sandbox.resolve(path, "write");
  const found = readFileIfAny(file, path);
  const change = (before: Buffer | undefined): NewContent => {
    // The guard takes an edit that can start from nothing for one that discards what is there.
    if (found && !before && request.verb !== "write") throw new Error(`${path} has been removed.`);
    const changed = changeFile(request, before);
    if (hasPlaceholder(changed.bytes) && !hasPlaceholder(before))
      throw new Error(
        `${PLACEHOLDER} stands for text hidden from your history. Nothing changed. View the source again, and use the real text.`,
      );
    return changed;
  };
  change(found);

  const apply = (before: Buffer | undefined): Buffer | "unknown" => {
    try {
      return change(before).bytes;
    } catch {
      return "unknown";
    }
  };
  return {
    effect: { kind: "edit", edits: [{ file, apply }] },
    async run(signal) {
      signal.throwIfAborted();
      if (sandbox.resolve(path, "write") !== file)
        throw new Error(`${path} now leads to another file. Nothing changed. View it again.`);
      const { bytes, summary } = change(readFileIfAny(file, path));
      replaceFile(file, bytes, path);
      return { output: summary };
    },
  };
}

function hasPlaceholder(bytes: Buffer | undefined): boolean {
  return ["]", ":"].some((next) => bytes?.includes(REDACTED + next));
}
