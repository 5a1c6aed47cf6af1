// Run by scripts/screenshots.mjs.
import { launchBrowser, openPage } from "../browser.ts";
import { PROJECT, Sandbox } from "../sandbox.mjs";
import { playBusyScene, SHOP } from "./busy-scene.ts";
import { show, startDashboard, VIEWS } from "./dashboard.ts";

const LOOKS = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  narrow: { viewport: { width: 400, height: 800 } },
};

export async function takeScreenshots(folder) {
  const browser = await launchBrowser();
  const sandbox = new Sandbox({ folder: "shop" });
  try {
    const { url } = await startDashboard(sandbox);
    if (folder) await shootEveryView(browser, url, `${folder}/empty`);
    for (const [path, content] of Object.entries(SHOP)) sandbox.write(path, content);
    sandbox.commit();
    await playBusyScene(sandbox, { pauseMs: 3000 });

    const { page } = await openPage(browser, url, {
      viewport: { width: 1160, height: 1048 },
      deviceScaleFactor: 1.2,
    });
    await page.locator(".graph").waitFor();
    await page.screenshot({ path: `${PROJECT}/docs/dashboard.png`, fullPage: true });
    if (folder) await shootEveryView(browser, url, `${folder}/busy`);
  } finally {
    await browser.close();
    await sandbox.close();
  }
}

async function shootEveryView(browser, url, prefix) {
  for (const [look, options] of Object.entries(LOOKS)) {
    const { page, close } = await openPage(browser, url, options);
    for (const view of VIEWS) {
      await show(page, view);
      const fullest = page.locator(".browser > nav > a", { hasText: /^Round tax/ }).first();
      if (await fullest.isVisible()) {
        await fullest.click();
        await page.locator("article h2", { hasText: /^Round tax/ }).waitFor();
      }
      await page.screenshot({ path: `${prefix}-${view.toLowerCase()}-${look}.png` });
    }
    await close();
  }
}
