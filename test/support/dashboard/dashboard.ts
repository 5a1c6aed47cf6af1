// Starts the built command, and finds the way around its page.
import { setTimeout as sleep } from "node:timers/promises";

export const VIEWS = [
  "Work",
  "Timeline",
  "Concepts",
  "Sessions",
  "Threads",
  "Memories",
  "Context",
  "Jobs",
  "Stats",
];

export async function startDashboard(sandbox, flags = [], options = {}) {
  const run = sandbox.start(["tether", "dashboard", ...flags], options);
  while (!run.stdout.endsWith("\n")) {
    if ("code" in run) throw new Error(`tether dashboard exited with ${run.code}: ${run.stderr}`);
    await sleep(20);
  }
  const url = run.stdout.trim();
  const { port, hash } = new URL(url);
  return Object.assign(run, { url, port, token: hash.replace("#token=", "") });
}

/** Resolves when the view, and any detail in it, has arrived. */
export async function show(page, view) {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
  await page.getByRole("heading", { level: 1, name: view }).waitFor();
  await page.locator(".loading").waitFor({ state: "detached" });
}
