// Fails if a folder of src imports what its row below does not allow. Usage: check-imports.mjs [SOURCE_FOLDER]
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const STORE_AND_BELOW = ["store", "system", "intents"];
const BELOW_SESSION = ["landing", "memory", "protocol", "gates", "registry", ...STORE_AND_BELOW];

/** What each folder may import, besides itself and `core`: whole folders, or single files. */
const MAY_IMPORT = {
  core: [],
  intents: [],
  system: ["intents"],
  store: ["system", "intents"],
  model: ["system", "intents"],
  gates: STORE_AND_BELOW,
  registry: STORE_AND_BELOW,
  protocol: STORE_AND_BELOW,
  team: ["protocol", "registry", ...STORE_AND_BELOW],
  memory: ["gates", "model", "registry", ...STORE_AND_BELOW],
  master: [
    ...["team", "protocol", "registry", ...STORE_AND_BELOW],
    // Of memory, only waking the worker and a thread's lessons.
    ...["memory/worker/job-sweep.ts", "memory/sqlite/thread-store.ts"],
    ...["memory/threads/thread.ts", "memory/threads/notes.ts"],
    // Of landing, only recovering from a killed sync.
    "landing/sync/sync.ts",
  ],
  landing: ["protocol", "gates", "registry/shared-files.ts", ...STORE_AND_BELOW],
  session: BELOW_SESSION,
  profiles: ["session", "system", "intents"],
  shim: ["profiles", "session", ...BELOW_SESSION],
  harness: ["model", "session", ...BELOW_SESSION],
  dashboard: ["harness", "landing", "memory", "protocol", "registry", ...STORE_AND_BELOW],
  mcp: ["harness", "memory", "protocol", "registry", ...STORE_AND_BELOW],
};
MAY_IMPORT.cli = Object.keys(MAY_IMPORT);

// A pattern, not a bundler's graph: that would drop imports of types, which count too.
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'](\.[^"']*)["']/g;
const DOES_IO = /from "node:(?:child_process|fs|http|net|os|worker_threads)\b/;
const PURE = ["core", "intents"];

const source = process.argv[2] ?? "src";

function faultsIn(file) {
  const [folder, subfolder] = file.split(sep);
  if (!Object.hasOwn(MAY_IMPORT, folder))
    return [`${file} is in no known folder; add its row to this script`];
  const text = readFileSync(join(source, file), "utf8");
  const isAllowed = (imported) => {
    const [itsFolder, itsSubfolder] = imported.split(sep);
    if (itsFolder !== folder)
      return ["core", ...MAY_IMPORT[folder]].some((entry) => [itsFolder, imported].includes(entry));
    return !(isProfile(file) && isProfile(imported)) || itsSubfolder === subfolder;
  };
  return [
    ...[...text.matchAll(RELATIVE_IMPORT)]
      .map(([, specifier]) => join(dirname(file), specifier))
      .filter((imported) => !isAllowed(imported))
      .map((imported) => `${file} may not import ${imported}`),
    ...(PURE.includes(folder) && DOES_IO.test(text) ? [`${file} may do no I/O`] : []),
  ];
}

/** One agent's own folder. Profiles share code only through the kit. */
function isProfile(file) {
  return /^profiles\/(?!kit\/)[^/]+\//.test(file);
}

const files = readdirSync(source, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const faults = files.flatMap(faultsIn);
console.log(faults.join("\n") || `The imports of all ${files.length} files are allowed.`);
process.exitCode = faults.length > 0 ? 1 : 0;
