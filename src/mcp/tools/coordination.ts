// The tools that look at others' work. They claim nothing, and cannot end a hold.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { createScratchFolder, removeScratchFolder } from "../../system/scratch-folder.ts";
import { id, type Tool, text, tool } from "../tool.ts";

const lines = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).optional().describe(description);

export const COORDINATION_TOOLS: Record<string, Tool> = {
  status: tool({
    description:
      "Show who is working on what in this repository, who waits for whom, and what has yet to land.",
    input: {
      id: id("An id or a branch, to see that work in detail; or a path, to see who works there").optional(),
    },
    isReadOnly: true,
    call: ({ id }, { tether }) => tether(["status", ...(id ? ["--", id] : [])]),
  }),
  check_plan: tool({
    description:
      "Show whether a plan would have to wait for other work, and for whose. It is a dry run, and claims nothing. " +
      "A plan that you have already stated counts as other work.",
    input: {
      summary: text("What will be done, in a sentence"),
      steps: lines("Its steps"),
      changes: lines("What it will change or create, each as path or path#Symbol"),
      removes: lines("What it will remove or rename"),
      uses: lines("What it relies on staying as it is"),
    },
    isReadOnly: true,
    async call({ steps = [], ...plan }, { tether }) {
      const folder = createScratchFolder();
      try {
        const file = join(folder, "plan.json");
        await writeFile(file, JSON.stringify({ ...plan, steps }));
        return await tether(["check", `--plan-file=${file}`]);
      } finally {
        removeScratchFolder(folder);
      }
    },
  }),
};
