// The demo's project and its three agents, with what the scripted model has each of them do.
import fs from "node:fs";
import { join } from "node:path";
import { FASTIFY, PROJECT, Sandbox } from "../test/support/sandbox.mjs";
import { call, gate, say, statePlan } from "../test/support/scripted-model.mjs";

export const FILE = "lib/reply.js";
export const GATE = "node check.js";

const CHECK = `process.env.REDIRECT_STATUS = '301'
const app = require('./fastify')()
app.get('/old', (request, reply) => reply.redirect('/new'))
app.inject('/old').then(({ statusCode, body }) => {
  if (statusCode >= 300 && statusCode < 400) return
  console.error(\`GET /old should redirect, but gave \${statusCode}: \${JSON.parse(body).message}\`)
  process.exitCode = 1
})
`;

/** Each edit is the text before and after. An agent makes its second only if it is sent back. */
const ROLES = {
  strict: {
    branch: "strict-codes",
    summary: "Accept only integers as status codes",
    symbol: "Reply.prototype.code",
    edits: [["if (isNaN(intValue) || intValue < 100", "if (!Number.isInteger(code) || intValue < 100"]],
  },
  wider: {
    branch: "allow-6xx",
    summary: "Allow status codes up to 699",
    symbol: "Reply.prototype.code",
    edits: [["intValue > 599", "intValue > 699"]],
  },
  redirect: {
    branch: "redirect-status",
    summary: "Take the default redirect status from the environment",
    symbol: "Reply.prototype.redirect",
    edits: [
      ["this.raw.statusCode : 302", "this.raw.statusCode : process.env.REDIRECT_STATUS || 302"],
      ["process.env.REDIRECT_STATUS || 302", "Number(process.env.REDIRECT_STATUS) || 302"],
    ],
  },
};

/** Fastify 4.20.0 with its dependencies installed, and a gate that asks a server for a redirect. */
export function openProject() {
  // Its own tests' tools are not installed.
  const { devDependencies, ...manifest } = JSON.parse(fs.readFileSync(join(FASTIFY, "package.json"), "utf8"));
  const files = {
    "package.json": JSON.stringify(manifest, null, 2),
    "check.js": CHECK,
    "tether.yaml": `verify: [${GATE}]\n`,
    ".gitignore": "node_modules\n",
  };
  const sandbox = new Sandbox({ tree: FASTIFY, folder: "fastify", files });
  sandbox.setGitUser();
  fs.cpSync(join(PROJECT, "demo/node_modules"), sandbox.path("node_modules"), {
    recursive: true,
    verbatimSymlinks: true,
  });
  return sandbox;
}

/** Each agent reads, then plans and edits in one message, and keeps working until its `finishing` is opened. */
export async function castAgents(sandbox) {
  const cast = {};
  for (const [name, { branch, summary, symbol, edits }] of Object.entries(ROLES)) {
    const worktree = `${sandbox.repo}-${branch}`;
    const file_path = join(worktree, FILE);
    const read = call("Read", { file_path });
    const [edit, mend] = edits.map(([old_string, new_string]) =>
      call("Edit", { file_path, old_string, new_string }),
    );
    const plan = statePlan({ summary, steps: [`Edit ${symbol}`], changes: [`${FILE}#${symbol}`] });
    const finishing = gate();
    const finish = finishing.before([say("Done.")]);
    const ending = mend
      ? [finish, [read], [mend]]
      : [({ failed }) => (failed ? [read, edit] : finish()), finish];
    const model = await sandbox.model([[read], [plan, edit], ...ending]);
    const isIn = (checkout, round = 0) => sandbox.read(join(checkout, FILE))?.includes(edits[round][1]);
    cast[name] = { branch, summary, worktree, model, finishing, isIn };
  }
  return cast;
}
