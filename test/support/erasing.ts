// A shared checkout in which commands erase work, and what tests keep asking about it.
import { MasterClient } from "../../src/protocol/client.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { FLOOR, openShop } from "./shop.ts";

/** A has an uncommitted edit and is still at work, and B has an unrelated plan. */
export async function openSharedShop(options = {}) {
  const shop = await openShop({ together: true, ...options });
  const [a, b] = [await shop.start("A"), await shop.start("B")];
  await a.edit(...FLOOR);
  return {
    ...shop,
    a,
    b,
    script: (text) => scriptOf(shop.sandbox, text),
    master: await masterOf(shop.sandbox),
  };
}

/** A command that runs `text` where nothing can read it beforehand. */
export function scriptOf(sandbox, text) {
  return `sh ${sandbox.write(`${sandbox.root}/script.sh`, `${text}\n`)}`;
}

/** A line to the master, for a test that asks too often to start a command each time. */
export async function masterOf(sandbox) {
  const master = new MasterClient(await findWorkspace(sandbox.repo), async () => undefined);
  sandbox.onClose(() => master.close());
  return {
    async ask(op, params) {
      for (;;) {
        const answer = await master.request(op, params);
        if (answer?.verdict !== "busy") return answer;
      }
    },
  };
}

/** The snapshot that a note tells its user to undo. */
export function undoIdIn(note) {
  return /`tether undo (\w+)`/.exec(note)?.[1];
}
