// The page in real Chromium, served by the built command.
import fs from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { blank } from "../../src/intents/intent-states.ts";
import { newSandbox, reaches, SIGN_IN, startColleague, startCommand } from "../support/acting.ts";
import { launchBrowser, openPage } from "../support/browser.ts";
import { joinMaster, playBusyScene, SHOP } from "../support/dashboard/busy-scene.ts";
import { show, startDashboard, VIEWS } from "../support/dashboard/dashboard.ts";
import { replaceMaster } from "../support/fake-master.ts";
import { PROJECT } from "../support/sandbox.mjs";
import { FLOOR, openShop } from "../support/shop.ts";
import { startTeam } from "../support/team-master.ts";

let browser = null;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function visit(sandbox, options = {}) {
  const dashboard = await startDashboard(sandbox);
  const { page, faults, close } = await openPage(browser, dashboard.url, options);
  onTestFinished(close);
  const text = (selector = "main") => page.locator(selector).first().innerText();
  const shows = (wanted, selector = "main") => expect.poll(() => text(selector)).toMatch(wanted);
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  return { dashboard, page, faults, text, shows, focused };
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

async function hold(sandbox) {
  await startColleague(sandbox);
  const waiter = startCommand(sandbox, SIGN_IN);
  await reaches(sandbox, SIGN_IN.summary, "held");
  return waiter;
}

test("a hold appears with no reload, and the button releases it once confirmed", async () => {
  const sandbox = newSandbox();
  const { page, faults, shows } = await visit(sandbox);
  await shows("Nobody is working here");
  await page.evaluate(() => Object.assign(window, { isFirstLoad: true }));
  const waiter = await hold(sandbox);
  await shows(/Waits for\s+Rewrite sign-in\s*, which claims all of src\/auth.js/);
  await shows(/claims all of\s+auth.js/, ".graph");
  const [from, to] = await Promise.all(
    ["Harden", "Rewrite"].map((hasText) => page.locator(".node", { hasText }).boundingBox()),
  );
  const arrow = await page.locator("path.wait").boundingBox();
  expect(Math.abs(arrow.x - from.x - from.width)).toBeLessThan(8);
  expect(Math.abs(arrow.x + arrow.width - to.x)).toBeLessThan(8);

  await button(page, "Release Rewrite sign-in").click();
  await button(page, "Cancel").click();
  await reaches(sandbox, SIGN_IN.summary, "held");
  await button(page, "Release Rewrite sign-in").click();
  await button(page, "Release").click();
  await expect.poll(() => waiter.stdout).toBe("started\n");
  await shows("Nobody is waiting");

  await show(page, "Timeline");
  await page.getByRole("img", { name: /^held for \d+ s, active for \d+ s$/ }).waitFor();
  await page.getByRole("link", { name: /Rewrite sign-in.*release/ }).click();
  await expect
    .poll(() => page.locator("tbody .state").allInnerTexts())
    .toEqual(["release", "continue", "submit"]);
  expect(await page.evaluate(() => window.isFirstLoad)).toBe(true);
  expect(faults).toEqual([]);
});

test("ages go on counting with no news, and after the view has been left and shown again", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const { page, text } = await visit(sandbox);
  for (const view of [VIEWS.at(-1), VIEWS[0]]) await show(page, view);
  await page.clock.setFixedTime(Date.now() + 3 * 3_600_000);
  await expect.poll(() => text("main time")).toBe("3 h");
});

test("the keyboard alone releases a hold, and keeps its place through updates", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const { page, shows, focused } = await visit(sandbox);
  const tabTo = async (name) => {
    for (let presses = 0; presses < 30 && !name.test(await focused()); presses++)
      await page.keyboard.press("Tab");
    expect(await focused()).toMatch(name);
  };
  await shows("Rewrite sign-in");
  await tabTo(/^Release Rewrite sign-in$/);
  const waiter = startCommand(sandbox, SIGN_IN);
  await shows("Waits for");
  expect(await focused()).toBe("Release Rewrite sign-in");

  await page.keyboard.press("Enter");
  await expect.poll(focused).toBe("Cancel");
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  expect(await focused()).toBe("Release Rewrite sign-in");
  await page.keyboard.press("Enter");
  await expect.poll(focused).toBe("Cancel");
  await tabTo(/^Release$/);
  await page.keyboard.press("Enter");
  await expect.poll(() => waiter.stdout).toBe("started\n");
  await shows("Nobody is waiting");
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe("MAIN");

  await page.keyboard.press("5");
  await shows("Harden sign-in", "nav[aria-label='All threads']");
  await expect.poll(() => page.locator("article h2").count()).toBeGreaterThan(0);
  const [top, next] = await page.locator(".browser > nav .title").allInnerTexts();
  await tabTo(new RegExp(`^${top}`));
  await page.keyboard.press("ArrowDown");
  await shows(next, "article h2");

  await page.keyboard.press("3");
  await shows("SessionStore");
  await page.keyboard.press("/");
  await page.keyboard.type("signout");
  await expect
    .poll(() => page.locator("tbody .title").allInnerTexts())
    .toEqual([expect.stringMatching(/signOut$/)]);
});

test("allow and replan reach the master, and the focus stays with the row", async () => {
  const sandbox = newSandbox();
  const { submit } = await joinMaster(sandbox);
  for (const name of ["Holder", "Second", "Third"]) await submit(name, { changes: SIGN_IN.changes });
  const { page, shows, focused } = await visit(sandbox);
  await button(page, "Allow Second").click();
  await shows("1 held");
  expect(await focused()).toBe("Second");
  await button(page, "Replan Third").click();
  await shows("Nobody is waiting");
  const overrides = (await sandbox.json(["log"])).filter(({ actor }) => actor === "user");
  expect(overrides.map(({ event }) => event)).toEqual(["allow", "replan"]);
});

test("finished work lands once confirmed, and only once, and the queue says why other work did not", async () => {
  const { sandbox, start, worktreeOf } = await openShop();
  sandbox.setGitUser();
  sandbox.write("tether.yaml", "verify:\n  - sh gate.sh\n");
  sandbox.write("gate.sh", "! grep -r 'not so' src\n");
  sandbox.commit();
  await sandbox.tether(["trust"]);
  const [a, b, c] = [await start("A"), await start("B"), await start("C")];
  await a.edit(...FLOOR);
  await b.write("src/bad.js", "// not so good\n");
  await c.write("src/half.js", "// half done\n");
  await c.asksUser("permission");
  for (const agent of [a, b, c]) await agent.finish();
  const { page, faults, shows } = await visit(sandbox);
  await shows("Nothing can be stacked on this work: stopped half way.");

  const before = sandbox.git("rev-parse", "main");
  await button(page, "Land A").click();
  await shows(/a 1 file.*1 to commit first.*sh gate.sh/s, "dialog");
  await button(page, "Cancel").click();
  await button(page, "Land all").click();
  await shows(/c is left out/, "dialog");
  expect(sandbox.git("rev-parse", "main")).toBe(before);
  await button(page, "Land").evaluate((element) => [element.click(), element.click()]);
  await shows(/b did not land.*Landed a on main.*tether undo/s, ".outcome");
  await page.getByText("Output").click();
  await shows(/b failed sh gate.sh.*src\/bad.js:.. not so good.*Next: cd .*tether wrap --land/s, ".queue");
  expect((await sandbox.json(["stats"])).queue).toMatchObject({
    landings: 1,
    branches_landed: 1,
    failed_gates: 1,
  });
  expect(faults).toEqual([]);

  await button(page, "Land C").click();
  await shows("did not end well: stopped half way", "dialog");
  fs.rmSync(`${worktreeOf("C")}/src/half.js`);
  await button(page, "Land").click();
  await shows(/Could not land: nothing was changed, as c has nothing/, ".outcome");
});

test("every empty view names a command", async () => {
  const { page, faults, text } = await visit(newSandbox({ files: {} }));
  for (const view of VIEWS) {
    await show(page, view);
    expect(await text(".empty code")).toMatch(/^tether \w+/);
  }
  expect(faults).toEqual([]);
});

test("every busy view shows markup as text, and fits a narrow window", async () => {
  const MARKUP = `<img src=/x onerror=alert(1)><b>${"w".repeat(40)}`;
  const sandbox = newSandbox({ files: { ...SHOP, [`${MARKUP.replace("/", "")}.txt`]: "text\n" } });
  await playBusyScene(sandbox, { worded: (words) => `${MARKUP} ${words}` });
  const { page, faults, shows } = await visit(sandbox, { viewport: { width: 380, height: 800 } });
  const marked = (...texts) => texts.map((words) => `${MARKUP} ${words}`);
  const expected = {
    Work: marked("Render invoices as PDF", "pdf-invoices", "Make the change", "expected 3 items"),
    Timeline: marked("Rank synonyms"),
    Concepts: ["<img src=x onerror", ...marked("Render invoices as PDF")],
    Sessions: [...marked("The rate is applied", "Tax is rounded"), "expected 20, got 19.998", "helped"],
    Threads: [...marked("Round tax to whole cents", "Say in the README", "Round half up"), "sh test/tax.sh"],
    Memories: [...marked("Multiplying cents", "Tax and invoice amounts"), "failed gate: sh test/tax.sh"],
    Context: [...marked("Tax and invoice amounts"), "by outcome"],
    Jobs: [...marked("Find out how many"), "Incorrect API key provided"],
    Stats: ["openai/large", "25,200", "gate sh test/tax.sh", "local/small"],
  };
  for (const view of VIEWS) {
    await show(page, view);
    let seen = "";
    const look = async () => {
      await page.evaluate(() =>
        document.querySelectorAll("details").forEach((fold) => void fold.setAttribute("open", "")),
      );
      seen += await page.locator("main").innerText();
      expect([
        view,
        await page.locator("main img, main b, [role=alert]").count(),
        await overflows(page),
      ]).toEqual([view, 0, false]);
    };
    await look();
    for (const row of await page.locator(".browser > nav > a").all()) {
      await row.click();
      await expect.poll(() => row.getAttribute("aria-current")).toBe("true");
      await shows(/./, "article h2");
      await look();
    }
    for (const words of expected[view]) expect(seen).toContain(words);
  }
  expect(faults).toEqual([]);
});

test("the token leaves the address, outlasts a reload, and ends with its launch", async () => {
  const sandbox = newSandbox();
  const { dashboard, page, shows } = await visit(sandbox);
  await show(page, "Stats");
  await page.reload();
  await shows("There are no runs yet");
  await page.goBack();
  await shows("Nobody is working here");
  const bare = `http://127.0.0.1:${dashboard.port}/`;
  expect([page.url(), await page.context().cookies()]).toEqual([bare, []]);

  const stranger = await page.context().newPage();
  await stranger.goto(bare);
  await stranger.getByText("This page needs its token").waitFor();
  await stranger.close();

  dashboard.kill("SIGINT");
  await dashboard.ended;
  await shows("tether dashboard has stopped");
  const next = await startDashboard(sandbox, ["--port", dashboard.port]);
  await shows("This token is no longer valid");
  await page.goto(next.url);
  await shows("Nobody is working here");
  expect(page.url()).toBe(bare);
});

test("a memory that is forgotten leaves the page", async () => {
  const sandbox = newSandbox();
  await sandbox.json(["mem", "pin", "a:b/c?d#e", "the old address"]);
  const { page, shows, text } = await visit(sandbox);
  await show(page, "Memories");
  await shows("the old address", "article");
  await sandbox.json(["mem", "pin", "newer", "stays"]);
  await shows("newer: stays");
  expect(await text("article")).toContain("the old address");
  await sandbox.json(["mem", "forget", "a:b/c?d#e"]);
  await shows("not remembered any more");
  await expect.poll(() => text()).not.toContain("the old address");
});

test("a tab out of sight drops its stream, and catches up when it is back", async () => {
  const sandbox = newSandbox();
  const { page, shows } = await visit(sandbox);
  // Headless Chromium never hides a tab.
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await shows("Nobody is working here");
  await Promise.all([page.waitForEvent("requestfailed"), setHidden(true)]);
  await startColleague(sandbox);
  await setHidden(false);
  await shows("Rewrite sign-in");
});

test("the files that the package ships compile the page on first use", async () => {
  const install = newSandbox({ git: false, files: {} });
  const { files } = JSON.parse(fs.readFileSync(`${PROJECT}/package.json`, "utf8"));
  for (const path of [...files, "package.json"])
    fs.cpSync(`${PROJECT}/${path}`, install.path(path), { recursive: true });
  fs.symlinkSync(`${PROJECT}/node_modules`, install.path("node_modules"));
  const { dashboard, faults, shows } = await visit(newSandbox({ tether: install.path("bin/tether.cjs") }));
  await shows("Nobody is working here");
  expect(fs.readdirSync(install.path("dist/dashboard"))).toContain("main.js");
  expect([faults, dashboard.stderr]).toEqual([
    [],
    expect.stringMatching(/^tether: the dashboard is at .*\n$/),
  ]);
});

async function joinAsTeam(clones, admin = "") {
  const team = await startTeam(Object.values(clones)[0], { replicas: 1 });
  for (const [name, clone] of Object.entries(clones)) {
    clone.git("remote", "add", "origin", "https://example.com/shop.git");
    const token = await team.addToken(name, { admin: name === admin });
    Object.assign(clone.env, { TETHER_MASTER_URL: team.urls[0], TETHER_TOKEN: token });
  }
  return team;
}

test("with a team master it names people, has no buttons for theirs, and rides out its absence", async () => {
  const [sandbox, theirs] = [newSandbox(), newSandbox()];
  const team = await joinAsTeam({ laptop: sandbox, ci: theirs });
  const { page, shows } = await visit(sandbox);
  await shows("Nobody is working here");
  await startColleague(theirs);
  await shows(/Rewrite sign-in.*\bci\b/s, ".intents");
  const waiter = startCommand(sandbox, SIGN_IN);
  await shows(/laptop.*Waits for\s+Rewrite sign-in\s+by .*\bci\b/s, ".intents");
  expect(
    await page.locator(".buttons button").evaluateAll((all) => all.map((each) => each.ariaLabel)),
  ).toEqual(["Allow Harden sign-in", "Replan Harden sign-in", "Release Harden sign-in"]);
  await show(page, "Timeline");
  await shows(/submit\s+.*laptop.*submit\s+.*\bci\b/s, "table");

  await team.replicas[0].kill();
  await shows(/Out of date.*team master/, "[role=alert]");
  await shows("No master", "[role=status]");
  await show(page, "Memories");
  await sandbox.json(["mem", "pin", "local", "still works"]);
  await shows("still works");
  await show(page, "Work");
  await shows(/Out of date.*Harden sign-in/s);
  await team.replicas[0].start();
  await shows("Live", "[role=status]");
  expect(await page.getByRole("alert").count()).toBe(0);
  await button(page, "Allow Harden sign-in").click();
  await expect.poll(() => waiter.stdout).toBe("started\n");
});

test("an admin's token has buttons for a teammate's work, and a refusal is shown", async () => {
  const [sandbox, theirs] = [newSandbox(), newSandbox()];
  await joinAsTeam({ lead: sandbox, ci: theirs }, "lead");
  const { page, shows } = await visit(sandbox);
  await startColleague(theirs);
  await button(page, "Release Rewrite sign-in").click();
  const [{ id }] = (await theirs.json(["status"])).intents;
  await theirs.tether(["release", id]);
  await button(page, "Release").click();
  await shows(/Could not release “Rewrite sign-in”: .*already abandoned/, "[role=alert]");
});

/** Each but the first waits for the first, and behind all before it. */
function queueOf(count) {
  const intents = [];
  for (let index = 0; index < count; index++) {
    const [id, plan] = [crypto.randomUUID(), { summary: `Plan ${index}`, steps: [] }];
    const claimant = {
      id,
      session: id,
      agent: "claude",
      worktree: "/w",
      branch: "b",
      owner: { pid: 1, started: "" },
    };
    const conflicts = intents.slice(0, 40).map((other, place) => ({
      ...{
        intent: other.id,
        agent: "claude",
        summary: other.plan.summary,
        worktree: "/w",
        branch: "b",
      },
      ...{ evidence: "also changes a.js#parse", activity: place === 0 ? "working" : "queued" },
    }));
    const request = index
      ? { plan, claims: [], ticket: index, since: 1, stateIfWithdrawn: "abandoned", conflicts }
      : null;
    intents.push({ ...blank(claimant, plan, 1), state: index ? "held" : "active", request });
  }
  return intents;
}

test("hundreds of waiters are counted in full, and drawn in part", async () => {
  const sandbox = newSandbox();
  const result = queueOf(300);
  await replaceMaster(sandbox, ({ id, op }) => ({
    id,
    result: op === "mergeStates" ? { states: {} } : result,
  }));
  const { page, faults, shows } = await visit(sandbox);
  await shows(/Only the first 20 waiters are drawn.*299 held.*Only 200 are shown/s);
  const counts = await Promise.all(
    [".intents > li", ".node", "path.wait"].map((each) => page.locator(each).count()),
  );
  expect(counts).toEqual([200, 21, 20]);
  await button(page, "Release Plan 0").waitFor();
  expect(faults).toEqual([]);
});
