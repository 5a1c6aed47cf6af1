// What stands between a program and its terminal: output one way, and keys the other.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BareTerminal } from "./bare-terminal.mjs";
import { mediansOf, percentile, ratioRow, withMaster } from "./side-by-side.mjs";
import { standIn } from "./stand-in.mjs";

export const name = "terminal";

const KEYS = 200;
const BETWEEN_KEYS_MS = 2;

export function measure({ quick }) {
  return withMaster({}, async (sandbox) => {
    requireProgram(sandbox, ["script", "--version"], /util-linux/, "util-linux's `script`");
    requireProgram(sandbox, ["tmux", "-V"], /tmux/, "tmux");
    return [...(await outputRows(sandbox, quick)), ...(await echoRows(sandbox, quick))];
  });
}

async function outputRows(sandbox, quick) {
  const megabytes = quick ? 5 : 20;
  const flood = `yes ${"x".repeat(99)} | head -c ${megabytes}000000`;
  const program = standIn(sandbox, `echo READY; while read -r round; do ${flood}; echo "END $round."; done`);
  const terminals = await openEach(sandbox, wrappersOf(sandbox, program));
  let round = 0;
  const rateIn = (terminal, wrapper) => async () => {
    const [began, before] = [performance.now(), terminal.bytesShown];
    terminal.type(`${++round}\r`);
    await terminal.shows(new RegExp(`END ${round}\\.`));
    const seconds = (performance.now() - began) / 1000;
    // tmux draws only some of the output.
    if (wrapper !== "tmux" && terminal.bytesShown - before < megabytes * 1e6)
      throw new Error(`${wrapper} lost output`);
    return megabytes / seconds;
  };
  const { script, tmux, generic, coordinated } = await compare(terminals, rateIn, quick ? 3 : 21);
  return [
    ratioRow("Output through the PTY", generic, "MB/s", "`script`", script, { atLeast: 0.9 }),
    ratioRow("The same, coordinated", coordinated, "MB/s", "`script`", script, { atLeast: 0.9 }),
    ratioRow("The slower of the two", Math.min(generic, coordinated), "MB/s", "tmux", tmux, { above: 1 }),
  ];
}

async function echoRows(sandbox, quick) {
  const { tmux: _, ...wrappers } = wrappersOf(
    sandbox,
    standIn(sandbox, "stty raw -echo; echo READY; exec cat"),
  );
  const terminals = await openEach(sandbox, wrappers);
  const { script, generic, coordinated } = await compare(
    terminals,
    (each) => () => echoIn(each),
    quick ? 3 : 9,
  );
  return [
    ratioRow("Key echo, p50", generic, "µs", "`script`", script, { atMost: 1.5 }),
    ratioRow("The same, coordinated", coordinated, "µs", "`script`", script, { atMost: 1.5 }),
  ];
}

async function echoIn(terminal) {
  const times = [];
  for (let key = 0; key < KEYS; key++) {
    await sleep(BETWEEN_KEYS_MS);
    const echoed = new Promise((resolve) => {
      terminal.onOutput = () => resolve(performance.now());
    });
    const typed = performance.now();
    terminal.type("z");
    times.push((await echoed) - typed);
  }
  return percentile(times, 50) * 1000;
}

function wrappersOf(sandbox, program) {
  return {
    script: ["script", "-qefc", program, "/dev/null"],
    tmux: ["tmux", "-S", join(sandbox.root, "tmux"), "-f", "/dev/null", "new-session", program],
    generic: ["tether", "wrap", "sh", program],
    coordinated: ["tether", "wrap", program],
  };
}

async function openEach(sandbox, wrappers) {
  const terminals = {};
  if (wrappers.tmux)
    sandbox.onClose(() => sandbox.start([...wrappers.tmux.slice(0, 3), "kill-server"]).ended);
  for (const [wrapper, command] of Object.entries(wrappers)) {
    terminals[wrapper] = new BareTerminal(sandbox, command);
    await terminals[wrapper].shows(/READY/);
  }
  return Object.entries(terminals);
}

function compare(terminals, measureIn, rounds) {
  const measures = terminals.map(([wrapper, terminal]) => [wrapper, measureIn(terminal, wrapper)]);
  return mediansOf(Object.fromEntries(measures), rounds);
}

function requireProgram({ env }, [file, ...args], answer, what) {
  if (answer.test(spawnSync(file, args, { env }).stdout ?? "")) return;
  throw new Error(
    `${what} is the reference, and is not in /usr/bin or /bin. Install it, and run this again.`,
  );
}
