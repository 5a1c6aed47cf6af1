// The few uses of compilers and interpreters that run none of the project's code.
import { names } from "../../core/text.ts";
import { type Argument, isOneOf } from "./argument.ts";
import type { Folders } from "./folders.ts";
import { type AllowedOptions, hasOneOperandAtMost } from "./options.ts";

// Not pnpm, yarn, mvn or gradle: even for this they run code that the project names, or edit its manifest.
const ANSWER_VERSION =
  names(`awk bash bun cc clang cmake code curl deno docker eslint find g++ gawk gcc gem gh git
  java javac kubectl make ninja node npm perl php pip pip3 podman prettier psql python python3 ruby ruff sed sort
  sqlite3 tar tether tsc uv wget xargs yq zsh`);
const SHORT_VERSION_FLAGS = new Map([
  ["-v", names("docker node npm perl php ruby tsc")],
  ["-V", names("pip pip3 python python3 tether")],
  ["-version", names("java javac")],
]);
const RUSTUP_PROXIES = names("cargo rustc");

const JSON_TOOL_OPTIONS: AllowedOptions = {
  flags: names("--compact --json-lines --no-ensure-ascii --sort-keys --tab"),
  valued: ["--indent"],
};
// What `json.tool` may import. `python -m` looks for each in the current folder first.
const JSON_TOOL_IMPORTS =
  names(`annotationlib argparse ast bz2 collections compression contextlib copy copyreg
  dataclasses dis enum errno fcntl fnmatch functools gettext glob grp heapq importlib inspect ipaddress itertools
  json keyword linecache locale lzma math nt ntpath opcode operator pathlib pkgutil pwd re reprlib runpy shutil
  sre_compile sre_constants sre_parse textwrap threading token tokenize types typing urllib warnings weakref zlib`);

/** Whether a well-known tool is only asked for its version or its usage. */
export function isVersionQuery(name: string, args: readonly Argument[], folders: Folders): boolean {
  const flag = args.length === 1 ? (args[0]?.literal ?? "") : "";
  // A toolchain file can make rustup run a program of the project's.
  if (RUSTUP_PROXIES.includes(name) && (flag === "--version" || flag === "-V"))
    return !folders.mayHoldOrInherit((each) => /^rust-toolchain/i.test(each));
  const programs = flag === "--version" || flag === "--help" ? ANSWER_VERSION : SHORT_VERSION_FLAGS.get(flag);
  return programs?.includes(name) ?? false;
}

/** Whether node only checks syntax. One file at most, since `node --check inspect x.js` starts the debugger. */
export function isNodeSyntaxCheck([flag, ...rest]: readonly Argument[]): boolean {
  return isOneOf(flag, ["-c", "--check"]) && hasOneOperandAtMost(rest, { flags: [], valued: [] });
}

export function isJsonTool([flag, module, ...args]: readonly Argument[], folders: Folders): boolean {
  if (flag?.literal !== "-m" || module?.literal !== "json.tool") return false;
  return hasOneOperandAtMost(args, JSON_TOOL_OPTIONS) && !folders.mayHold(mayShadowImport);
}

function mayShadowImport(name: string): boolean {
  const module = /^(\w+)(?:$|\.pyc?$|\..*so$)/.exec(name)?.[1] ?? "";
  return JSON_TOOL_IMPORTS.includes(module) || /^_[a-z]/.test(module);
}
