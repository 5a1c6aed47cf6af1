// Showing a patch in a terminal as git would. Git cannot colour it, as its codes could then not be told from a file's.
import { spawnSync } from "node:child_process";
import { git } from "../../system/git/git.ts";
import { isWrapped } from "../../system/nesting.ts";
import { withoutOwnSecrets } from "../../system/own-secrets.ts";
import { writeFully } from "../../system/stdio.ts";

const DEFAULT_COLOURS = { meta: "bold", frag: "cyan", old: "red", new: "green" };
type Colours = Partial<Record<keyof typeof DEFAULT_COLOURS, string>>;

/** Control characters, and those that hide or reorder text. A tab and the CR of a line's end are harmless. */
const UNSAFE = /(?![\t\n\u200c\u200d]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029]/gu;
const NOT_FOUND = 127;

/** Shows a patch or its `--stat`, in the user's colours and pager. */
export async function pagePatch(cwd: string, patch: string): Promise<void> {
  if (patch === "") return;
  const [colours, pager] = await Promise.all([readColours(cwd), readPager(cwd)]);
  const input = paint(patch.replace(UNSAFE, spelledOut), colours);
  const env = { LESS: "FRX", LV: "-c", ...withoutOwnSecrets(process.env) };
  // Ctrl-C is the pager's to handle.
  process.on("SIGINT", () => {});
  const paged = pager && spawnSync(pager, { shell: true, env, input, stdio: ["pipe", "inherit", "inherit"] });
  if (!paged || paged.status === NOT_FOUND) writeFully(1, input);
}

function spelledOut(character: string): string {
  return `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`;
}

function paint(patch: string, colours: Colours): string {
  const inColour = (slot: keyof Colours | undefined, text: string): string =>
    slot && colours[slot] && text ? `${colours[slot]}${text}\x1b[m` : text;
  if (!patch.startsWith("diff "))
    return patch.replace(
      /(?<=\| +\d+ )(\+*)(-*)$/gm,
      (_, plus, minus) => inColour("new", plus) + inColour("old", minus),
    );
  const slots = { "@": "frag", "-": "old", "+": "new" } as Record<string, keyof Colours>;
  let isInHunk = false;
  return patch.replace(/.+/g, (line) => {
    isInHunk = line.startsWith("@@") || (isInHunk && !line.startsWith("diff "));
    return inColour(isInHunk ? slots[line.charAt(0)] : "meta", line);
  });
}

async function readColours(cwd: string): Promise<Colours> {
  const ask = async (...args: string[]): Promise<string> => (await git(cwd, ["config", ...args])).stdout;
  if (process.env.NO_COLOR || (await ask("--get-colorbool", "color.diff", "true")).trim() !== "true")
    return {};
  const colours = Object.entries(DEFAULT_COLOURS).map(async ([slot, usual]) => [
    slot,
    await ask("--get-color", `color.diff.${slot}`, usual),
  ]);
  return Object.fromEntries(await Promise.all(colours));
}

/** The pager of `git diff`. An agent gets none, as nobody is there to quit it. */
async function readPager(cwd: string): Promise<string | undefined> {
  if (isWrapped()) return undefined;
  const forDiff = (await git(cwd, ["config", "--type=bool-or-str", "pager.diff"])).stdout.trim();
  if (forDiff === "false") return undefined;
  const settings = forDiff && forDiff !== "true" ? ["-c", `core.pager=${forDiff}`] : [];
  return (await git(cwd, [...settings, "var", "GIT_PAGER"])).stdout.trim();
}
