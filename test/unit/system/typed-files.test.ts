import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPlanOption } from "../../../src/cli/plan-option.ts";
import { readPipeline } from "../../../src/harness/pipeline/pipeline-file.ts";
import { findSkill } from "../../../src/harness/skills/skill.ts";
import { parseArchive } from "../../../src/memory/control/archive.ts";
import { readTextFile } from "../../../src/system/files.ts";
import { SandboxPolicy } from "../../../src/system/sandbox/policy.ts";
import { readSettingsFile } from "../../../src/system/settings/settings-file.ts";
import { newSandbox } from "../../support/acting.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { folderOf, savedForms } from "../../support/scratch-folder.ts";
import { registryIn } from "../registry/registry-in.ts";

const fixture = (name) => readFileSync(join(PROJECT, "fixtures", name), "utf8");
const SETTINGS = `${fixture("tether.yaml")}# Café\n`.replace("billing", "facturación");
const PLAN = '{\n"summary": "Rewrite añadir",\n"steps": [],\n"changes": ["src/café.js#añadir"]\n}\n';
const pipelineOptions = {
  policy: new SandboxPolicy("workspace-write"),
  skillFolders: [join(PROJECT, "fixtures/skills")],
  toolNames: ["bash", "edit"],
};

describe.each([
  ["tether.yaml", SETTINGS, (path) => readSettingsFile(path)],
  ["config.yaml", SETTINGS, (path) => readSettingsFile(path, "user")],
  ["plan.json", PLAN, (planFile) => readPlanOption({ planFile })],
  ["pipeline.yaml", fixture("pipeline.yaml"), (path) => readPipeline(path, pipelineOptions)],
  ["SKILL.md", fixture("skills/reviewer/SKILL.md"), (path) => findSkill(path, [])],
  ["memory.json", fixture("memory-export-1.json"), (path) => parseArchive(readTextFile(path), path)],
])("%s", (name, text, read) => {
  /** A command or a goal keeps its accents as they were typed. The next test has those that are matched. */
  async function resultOf(content) {
    const folder = folderOf({ [name]: content });
    return JSON.stringify(await read(join(folder, name)))
      .replaceAll(basename(folder), "")
      .normalize();
  }

  test.each([
    ...savedForms(text).slice(1),
    ["as big-endian UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["with CR alone", text.replaceAll("\n", "\r")],
    ["with no last newline", text.trimEnd()],
    ["with decomposed accents", text.normalize("NFD")],
  ])("reads the same %s", async (_, content) => {
    const clean = await resultOf(text);
    expect(clean).toMatch(/[éó]/);
    expect(await resultOf(content)).toBe(clean);
  });

  test.each([
    ["Latin-1", Buffer.from(text, "latin1")],
    ["UTF-16 with no BOM", Buffer.from(text.replace(/[^ -~\n]/g, ""), "utf16le")],
  ])("is refused as %s, with the cause", async (_, content) => {
    await expect(resultOf(content)).rejects.toThrow(`${name}: it is not UTF-8 text. Save it as UTF-8.`);
  });
});

test.each(["NFC", "NFD"])(
  "a file whose name is in %s is claimed however its accents are typed",
  async (onDisk) => {
    const path = "menú/café.js".normalize(onDisk);
    const { read } = registryIn(newSandbox({ files: { [path]: "export function añadir() {}\n" } }));
    for (const form of ["NFC", "NFD"]) {
      const typed = (text) => text.normalize(form);
      const folder = folderOf({ "plan.json": typed(PLAN.replace("src/", "menú/")) });
      const { claims } = await read(readPlanOption({ planFile: join(folder, "plan.json") }), {
        sharedFiles: [typed("menú/**")],
        concepts: [{ name: "menu", targets: [typed("menú/café.js#añadir")] }],
      });
      expect(claims).toMatchObject([
        { action: "change", path, symbol: "añadir", shared: true, concept: "menu" },
      ]);
    }
  },
);
