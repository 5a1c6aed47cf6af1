// Preloaded into a process, kills it as it is about to make its transaction number DIE_AT_COMMIT last.
const Database = require("better-sqlite3");

const statement = Object.getPrototypeOf(new Database(":memory:").prepare("SELECT 1"));
const { run } = statement;
let left = Number(process.env.DIE_AT_COMMIT);

statement.run = function (...parameters) {
  if (this.source === "COMMIT" && --left === 0) process.kill(process.pid, "SIGKILL");
  return run.apply(this, parameters);
};
