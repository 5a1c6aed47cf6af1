// Retakes docs/dashboard.png from the last build. Usage: screenshots.mjs [FOLDER]
// The folder gets every view: empty and busy; light, dark and narrow.
import { bundleAside } from "./bundle-aside.mjs";

const bundle = await bundleAside("test/support/dashboard/screenshots.ts", "screenshots", "main");
await (await import(bundle)).takeScreenshots(process.argv[2]);
