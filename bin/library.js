// The package's entry for `import`. Like the command, it compiles the source on first use.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { compileOnFirstUse } from "../scripts/compile.mjs";

const compiled = pathToFileURL(join(await compileOnFirstUse(), "library.js"));

export const { Harness, Pipeline, SandboxPolicy, Skill } = await import(compiled.href);
