import { resolve } from "node:path";
import type { Command } from "commander";
import { TetherError } from "../../core/errors.ts";
import { listSome, printable, shellQuote } from "../../core/text.ts";
import { declaredConceptSchema } from "../../intents/claim.ts";
import { conceptMatcher } from "../../registry/declared-concepts.ts";
import type { Concept } from "../../registry/registry.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { pathWithin, realDestination } from "../../system/paths.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import type { Workspace } from "../../system/workspace.ts";
import { fetchConcepts, searchConcepts } from "../concept-search.ts";
import { addCommand, addJsonCommand } from "../declarations.ts";
import { alignColumns, labelled, type OutputOptions, print } from "../views/output.ts";
import { withMaster } from "../with-master.ts";

export function declare(program: Command): void {
  const concepts = addCommand(
    program,
    "concepts",
    "list the repository's concepts, or declare one that spans files",
    "concepts",
  );
  addJsonCommand(
    concepts,
    "list [text]",
    "list them, or those whose name, files or symbols contain the text",
    "concepts list auth",
    { isDefault: true },
  ).action(list);
  addJsonCommand(
    concepts,
    "show <name>",
    "show one, with its files and symbols",
    "concepts show auth.SessionStore",
  ).action(show);
  addJsonCommand(
    concepts,
    "add <name> <targets...>",
    "declare one from paths, folders, globs or path#Symbol",
    "concepts add billing src/invoice.ts 'src/plans.ts#priceOf'",
  ).action(add);
  addJsonCommand(concepts, "remove <name>", "remove one that was added", "concepts remove billing").action(
    remove,
  );
}

function list(text: string | undefined, options: OutputOptions): Promise<void> {
  return withMaster(async (master, workspace) => {
    const concepts = await searchConcepts(master, workspace, text ?? "");
    print(options, concepts, () => {
      if (concepts.length === 0)
        return [
          text ? `No concept's name, files or symbols contain "${text}".` : "There are no files here yet.",
        ];
      const rows = concepts.map(({ name, kind, files }) => [name, kind, listSome(files, 3)]);
      return alignColumns([["CONCEPT", "KIND", "FILES"], ...rows]);
    });
  });
}

function show(name: string, options: OutputOptions): Promise<void> {
  return withMaster(async (master, workspace) => {
    const concept = findOne(await fetchConcepts(master, workspace), name);
    print(options, concept, () => describeConcept(concept));
  });
}

function add(name: string, written: string[], options: OutputOptions): Promise<void> {
  refuseIfWrapped("concepts add");
  return withMaster(async (master, workspace) => {
    const { data: declared } = declaredConceptSchema.safeParse({
      name: printable(name),
      targets: written.map((target) => fromRoot(target, workspace)),
    });
    if (!declared) throw new TetherError("a concept needs a name, and targets of 1 to 1,024 characters.");
    await refuseIfInSettings(declared.name, workspace);
    const concepts = await fetchConcepts(master, workspace);
    if (concepts.some((each) => each.name === declared.name && each.kind !== "declared")) {
      throw new TetherError(
        `the repository already has a concept named "${declared.name}". Choose another name.`,
      );
    }
    for (const target of declared.targets) requireMatch(target, concepts);

    await master.request("declareConcept", declared);
    const concept = findOne(await fetchConcepts(master, workspace), declared.name);
    print(options, concept, () => describeConcept(concept));
  });
}

function remove(name: string, options: OutputOptions): Promise<void> {
  refuseIfWrapped("concepts remove");
  return withMaster(async (master, workspace) => {
    if (await master.request("removeConcept", { name }))
      return print(options, { removed: name }, () => [`Removed ${name}.`]);
    await refuseIfInSettings(name, workspace);
    throw new TetherError(
      `no concept named "${name}" was added, and those that come from the code cannot be removed. Run \`tether concepts\` to list them.`,
    );
  });
}

/** The one concept that is meant: by its name, by that name without its domain, or by `path#Symbol`. */
function findOne(concepts: Concept[], name: string): Concept {
  const fromCode = concepts.filter(({ kind }) => kind !== "declared");
  const [match, ...others] =
    [
      concepts.filter((concept) => concept.name === name),
      concepts.filter((concept) => concept.name.toLowerCase().endsWith(`.${name.toLowerCase()}`)),
      fromCode.filter(({ symbols, files }) => symbols.includes(name) || files.includes(name)),
    ].find((matches) => matches.length > 0) ?? [];
  if (!match)
    throw new TetherError(
      `no concept is named "${name}". Run \`tether concepts list ${shellQuote(name)}\` to search.`,
    );
  if (others.length === 0) return match;
  const names = [match, ...others].map((concept) => concept.name);
  throw new TetherError(`"${name}" could be ${listSome(names, 5)}. Give the whole name.`);
}

function describeConcept({ name, domain, kind, contract, files, symbols }: Concept): string[] {
  return alignColumns([
    ["name", name],
    ["domain", domain],
    ["kind", kind],
    ["contract", contract],
    ...labelled("files", files),
    ...labelled("symbols", symbols),
  ]);
}

/** A target with its path relative to the worktree's root. As typed, it is relative to the current folder. */
function fromRoot(target: string, { worktree }: Workspace): string {
  const [path = "", ...symbol] = target.split("#");
  const inside = path.trim() && pathWithin(worktree, realDestination(resolve(path)));
  if (inside) return [inside, ...symbol].join("#");
  throw new TetherError(
    `"${target}" is no path in ${worktree}. Give a path, a folder, a glob or path#Symbol.`,
  );
}

function requireMatch(target: string, concepts: Concept[]): void {
  const matches = conceptMatcher({ name: "", targets: [target] });
  const isMatched = ({ files, symbols }: Concept): boolean =>
    files.some((path) => matches({ path })) ||
    symbols.some((each) =>
      matches({ path: each.slice(0, each.lastIndexOf("#")), symbol: each.split("#").at(-1) }),
    );
  if (concepts.some(isMatched)) return;
  throw new TetherError(
    `nothing matches "${target}", so the concept was not added. Run \`tether concepts\` to see what is indexed.`,
  );
}

async function refuseIfInSettings(name: string, workspace: Workspace): Promise<void> {
  if (!(await loadSettings(workspace)).concepts.some((concept) => concept.name === name)) return;
  throw new TetherError(
    `"${name}" is declared under \`concepts\` in tether.yaml or your config.yaml. Change it there.`,
  );
}
