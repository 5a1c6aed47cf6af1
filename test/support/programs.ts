import { spawnSync } from "node:child_process";

export const isInstalled = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;
