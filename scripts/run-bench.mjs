// Runs a benchmark that imports TypeScript, which Node 20 cannot. Usage: run-bench.mjs NAME [ARG]...

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [name] = process.argv.splice(2, 1);
// As deep as test/support, whose files find the project from where they lie.
const bundle = new URL(`../dist/bench/${name}.mjs`, import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL(`../bench/${name}.mjs`, import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  logLevel: "warning",
});
process.chdir(process.env.INIT_CWD ?? ".");
await import(bundle);
