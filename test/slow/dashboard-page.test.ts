// The page in real Chromium, served by the built command.
import fs from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { blank } from "../../src/intents/intent-states.ts";
import { logOf, newSandbox, reaches, SIGN_IN, startColleague, startCommand } from "../support/acting.ts";
import { launchBrowser, openPage } from "../support/browser.ts";
import { playBusyScene, SHOP } from "../support/dashboard/busy-scene.ts";
import { CROWDED, LONG_COMMAND, playCrowdedScene } from "../support/dashboard/crowded-scene.ts";
import { show, startDashboard, VIEWS } from "../support/dashboard/dashboard.ts";
import { replaceMaster } from "../support/fake-master.ts";
import { PROJECT, Sandbox } from "../support/sandbox.mjs";
import { FLOOR, openShop } from "../support/shop.ts";
import { startTeam } from "../support/team-master.ts";

let browser = null;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function visit(sandbox, options = {}, whenDone = onTestFinished) {
  const dashboard = await startDashboard(sandbox);
  const { page, faults, close } = await openPage(browser, dashboard.url, options);
  whenDone(close);
  const text = (selector = "main") => page.locator(selector).first().innerText();
  const shows = (wanted, selector = "main") => expect.poll(() => text(selector)).toMatch(wanted);
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  return { dashboard, page, faults, text, shows, focused };
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
/** Whether the page, or any panel in it, can be scrolled sideways. */
const overflows = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("html, .scrolls, .panel")].some(
      (each) => each.scrollWidth > each.clientWidth,
    ),
  );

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

test("finished work lands once confirmed, and only once, and the queue says why other work did not", async () => {
  const { sandbox, start, gitOf } = await openShop();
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
  await shows(/did not end well: stopped half way.*1 to commit first/s, "dialog");
  gitOf("C", "add", ".");
  gitOf("C", "commit", "-m", "Half");
  await shows(/c 1 file(?!.*to commit first)/s, "dialog");
  // The page may not have heard yet.
  await page.route("**/confirm", (route) => gitOf("C", "reset", "--hard", "HEAD~") && route.continue());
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
  ).toEqual(["Allow Harden sign-in", "End to replan Harden sign-in", "Release Harden sign-in"]);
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

test("an admin's token has buttons for a teammate's work, and their release closes the question", async () => {
  const [sandbox, theirs] = [newSandbox(), newSandbox()];
  await joinAsTeam({ lead: sandbox, ci: theirs }, "lead");
  const { page, shows } = await visit(sandbox);
  await startColleague(theirs);
  await button(page, "Release Rewrite sign-in").click();
  const [{ id }] = (await theirs.json(["status"])).intents;
  await theirs.tether(["release", id]);
  await shows("“Rewrite sign-in” changed state", ".outcome");
  expect(await page.locator("dialog").count()).toBe(0);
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

// These share one scene and one page, and run in order.
describe("in a crowded clone", () => {
  let [sandbox, scene, page, faults, text, shows, focused] = [];
  beforeAll(async () => {
    sandbox = new Sandbox({ files: CROWDED });
    scene = await playCrowdedScene(sandbox);
    ({ page, faults, text, shows, focused } = await visit(sandbox, {}, (close) => sandbox.onClose(close)));
  });
  afterAll(() => sandbox?.close());

  const overrides = async () =>
    (await logOf(sandbox))
      .filter(({ actor }) => actor === "user")
      .map(
        ({ event, intent }) =>
          `${event} ${Object.keys(scene.ids).find((name) => scene.ids[name] === intent)}`,
      );
  const search = (words) => page.getByRole("searchbox").fill(words);
  const showsRows = (titles) =>
    expect.poll(() => page.locator(".browser > nav .title").allInnerTexts()).toEqual(titles);
  async function showSession(goal) {
    await show(page, "Sessions");
    await page.locator(".browser > nav > a", { hasText: goal }).click();
    await shows(goal, "article h2");
  }

  test("at 400 px, holders, claimants and friction need no sideways scroll", async () => {
    await page.setViewportSize({ width: 400, height: 800 });
    for (const [view, answer] of [
      ["Work", page.locator(".node", { hasText: "Holder" }).first()],
      ["Concepts", page.getByRole("link", { name: "Method" })],
      ["Stats", page.getByLabel("Friction by model").locator("[data-heading='gate fail']")],
    ]) {
      await show(page, view);
      await expect.poll(() => overflows(page)).toBe(false);
      const { x, width } = await answer.boundingBox();
      expect([view, x >= 0 && x + width <= 400]).toEqual([view, true]);
    }
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  test("Stats has every figure that the command prints", async () => {
    const printed = (await sandbox.tether(["stats"])).stdout;
    await show(page, "Stats");
    await shows(/Total tokens.*The pass rate leaves out 1 unfinished run\./s);
    const cells = async (table) =>
      page.getByRole("table", { name: table, exact: true }).locator("td").allInnerTexts();
    const [models, friction] = printed.match(/^openai\/scripted.*/gm).map((row) => row.split(/ +/).sort());
    expect([(await cells("Models")).sort(), (await cells("Friction by model")).sort()]).toEqual([
      models,
      friction,
    ]);
    expect((await cells("Friction by command")).slice(0, 2)).toEqual(
      /^gate .*/m.exec(printed)[0].split(/ {2,}/).slice(0, 2),
    );
  });

  test("Stats takes the command's filters, and keeps them through a reload", async () => {
    await page.evaluate(() => location.replace("#stats?filter=skill%3Dgone"));
    await shows("No run matches these filters.");
    await page.locator("select[name=model]").selectOption("openai/scripted");
    await expect.poll(() => page.url()).toContain("model");
    await page.locator("select[name=skill]").selectOption("");
    await shows(/Total tokens.*openai\/scripted/s);
    await page.getByLabel("Latest runs").fill("1");
    await expect.poll(() => page.url()).toContain("limit");
    await page.reload();
    await shows("Total tokens");
    expect(await page.locator("select[name=model]").inputValue()).toBe("openai/scripted");
    expect(await page.getByLabel("Latest runs").inputValue()).toBe("1");
    await page.getByLabel("Latest runs").fill("0");
    await shows('"0" is no number of runs');
  });

  test("a method or path#Symbol is found, with who claims it: by a folder, among many, or by its name alone", async () => {
    await show(page, "Concepts");
    for (const [words, row] of [
      ["openMenu", /^web\.openMenu.*Folder\s+active\s+codex.*no-web/s],
      ["lib/steps.js#step40", /^steps\.step40.*Many/s],
      ["serialize", /^reply\.Reply.*lib\/reply.js#Reply.serialize.*Method/s],
    ]) {
      await search(words);
      await expect.poll(() => page.locator("tbody tr").allInnerTexts()).toEqual([expect.stringMatching(row)]);
    }
    await page.getByRole("link", { name: "Method" }).click();
    await expect.poll(focused).toBe("Method");
    await page.goBack();
    await expect.poll(() => page.getByRole("searchbox").inputValue()).toBe("serialize");
  });

  test("the 25th of 60 tests is seen to fail: on the page, by `read --full` and by the agent", async () => {
    const FAILURE = /not ok 25 - case 25 rounds.*19\.998/s;
    await showSession("Round tax");
    await page.getByLabel("Gates").locator("summary").click();
    await shows(FAILURE, "[aria-label=Gates] pre");
    expect(scene.model.requests.at(-1).news).toMatch(FAILURE);
    const [{ id }] = await sandbox.json(["list"]);
    const { stdout } = await sandbox.tether(["read", "--full", id]);
    expect(stdout).toMatch(FAILURE);
    expect(new Set(stdout.match(/ok \d+ - case/g)).size).toBe(60);
  });

  test("a long command is whole, and a list that is cut says so", async () => {
    await showSession("Round tax");
    const command = page.locator("summary code", { hasText: LONG_COMMAND });
    expect(await command.evaluate((code) => code.scrollHeight - code.clientHeight)).toBe(0);
    await showSession("Old task 0");
    await shows(/These are the last 30\. Earlier ones are in tether read --full/, "[aria-label=Gates]");
  });

  test("sessions are filtered, marked for a failed gate, and linked to their thread", async () => {
    await show(page, "Sessions");
    await search("gate failed");
    await showsRows(["Round tax to cents", "Old task 0"]);
    expect(await page.locator(".browser > nav .badge").allInnerTexts()).toEqual([
      "gate failed",
      "gate failed, then passed",
    ]);
    await search("CODEX 17");
    await showsRows(["Old task 17"]);
    await page.reload();
    await showsRows(["Old task 17"]);
    await showSession("Round tax");
    await page
      .locator("article header")
      .getByRole("link", { name: /^thread/ })
      .click();
    await shows("Threads", "h1");
    await shows("Round tax", "article h2");
  });

  test("a note that is forgotten leaves the page, and is said to be forgotten where it was shown", async () => {
    await show(page, "Memories");
    await page.locator(".browser > nav > a", { hasText: "a:b/c?d#e" }).click();
    await shows("whole cents", "article");
    await sandbox.json(["mem", "pin", "newer", "stays"]);
    await shows("newer: stays");
    expect(await text("article")).toContain("whole cents");
    await sandbox.json(["mem", "forget", "a:b/c?d#e"]);
    await shows("not remembered any more");
    await expect.poll(() => text()).not.toContain("whole cents");
    await show(page, "Context");
    await shows("1 note that was shown has since been forgotten.");
    expect(await text()).not.toMatch(/No notes were shown|whole cents/);
  });

  test("the arrows work in a new view, old dates are dates, and a reload or Back keeps the place", async () => {
    await page.keyboard.press("4");
    await shows("Round tax", "article h2");
    await page.keyboard.press("ArrowDown");
    await shows("Old task 29", "article h2");
    expect(await text("[data-row][aria-current] time")).toMatch(/^Jun 1[56], 2020$/);

    await showSession("Old task 0");
    await page.locator("article summary").last().click();
    const place = () =>
      page.evaluate(() => {
        const row = document.querySelector("[data-row][aria-current]")?.getBoundingClientRect();
        return {
          top: scrollY,
          open: document.querySelectorAll("details[open]").length,
          isRowSeen: row?.top < innerHeight,
        };
      });
    const before = await place();
    expect(before).toEqual({ top: expect.toSatisfy((top) => top > 0), open: 1, isRowSeen: true });
    await page.keyboard.press("2");
    await button(page, "24 h").click();
    await page.reload();
    await shows("24 h", "[aria-pressed=true]");
    await page.goBack();
    await expect.poll(place).toEqual(before);
    await page.reload();
    await expect.poll(place).toEqual(before);
  });

  test("a double click overrides one agent, however slow it is", async () => {
    // With no graph, a row that goes leaves its very place to the next.
    await show(page, "Work");
    await page
      .locator("section", { has: page.locator(".graph") })
      .evaluate((graph) => graph.setAttribute("hidden", ""));
    await button(page, "Replan First").dblclick();
    await shows("4 held");

    const replan = button(page, "Replan Second");
    // It has come under the pointer, and so rests. A click that has to wait may scroll the page.
    await expect.poll(() => replan.isEnabled()).toBe(true);
    // The second click comes once the next row has moved up, and counts as a first.
    await replan.evaluate((first) => {
      let pointer = [];
      first.addEventListener("pointerdown", ({ clientX, clientY }) => {
        pointer = [clientX, clientY];
      });
      const moves = new MutationObserver(() => {
        if (first.isConnected) return;
        moves.disconnect();
        const next = document.elementFromPoint(...pointer);
        window.secondClickHit = next.ariaLabel;
        next.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
      });
      moves.observe(document.body, { subtree: true, childList: true });
    });
    await replan.click();
    await expect.poll(() => page.evaluate(() => window.secondClickHit)).toBe("Replan Third");

    await button(page, "Allow Fourth").dblclick();
    await shows("2 held");
    expect(await focused()).toBe("Fourth");
    expect(await overrides()).toEqual(["replan First", "replan Second", "allow Fourth"]);
  });

  test("Release does nothing to an intent that has changed state since it was asked about", async () => {
    await button(page, "Release Third").click();
    await shows("Its wait is cancelled", "dialog");
    await scene.master.request("allow", { idPrefix: scene.ids.Third });
    await shows("“Third” changed state", ".outcome");
    expect(await page.locator("dialog").count()).toBe(0);

    // The page may not have heard yet.
    await page.route("**/release?*", async (route) => {
      await scene.master.request("end", { intent: scene.ids.Many, ending: "finished" });
      await route.continue();
    });
    await button(page, "Release Many").click();
    await button(page, "Release").click();
    await shows(/Could not release “Many”: .* has changed since it was shown/, "[role=alert]");
    await page.unrouteAll();
    expect((await overrides()).filter((each) => each.startsWith("release"))).toEqual([]);
    expect(faults.splice(0)).toEqual([expect.stringContaining("400")]);
  });

  test("the button that would end a plain command says so", async () => {
    const command = startCommand(sandbox, SIGN_IN);
    await button(page, "End to replan Harden sign-in").click();
    await shows("Ended “Harden sign-in”. Run it again with another plan.", ".outcome");
    expect(await command.ended).toMatchObject({ code: 75, stdout: "" });
  });

  test("a tab out of sight drops its stream, and catches up when it is back", async () => {
    // Headless Chromium never hides a tab.
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    await Promise.all([page.waitForEvent("requestfailed"), setHidden(true)]);
    const intent = await scene.submit("Chatty", { changes: ["src/store.js"] });
    // Its entries leave all the others' behind the last 500.
    for (let run = 0; run < 500; run++)
      await scene.master.request("gatesRan", { intent, gates: run % 2 ? "passed" : "failed" });
    await setHidden(false);
    await shows("Chatty");
  });

  test("a hold that is older than the last 500 entries has its true length, and ages go on counting", async () => {
    const log = await logOf(sandbox);
    const hold = log.findIndex(({ intent, event }) => intent === scene.ids.Fifth && event === "hold");
    expect(log.length - hold).toBeGreaterThan(500);
    await show(page, "Timeline");
    // A millisecond less would read "120 min".
    await page.clock.setFixedTime(log[hold].at + 7_199_500);
    await button(page, "All").click();
    await shows(/Fifth\s+held 2 h/, ".chart");
    await shows("Holder", ".chart");
    await show(page, "Work");
    await page.clock.setFixedTime(log[hold].at + 13_487 * 3_600_000);
    await shows("562 days", "[aria-label=Fifth] time");
    expect(faults).toEqual([]);
  });
});
