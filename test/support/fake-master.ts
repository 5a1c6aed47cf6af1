import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { PROTOCOL } from "../../src/protocol/opening.ts";
import { identityOf, isAlive } from "../../src/system/processes.ts";

/**
 * Puts a server of the test's own in the master's place. It greets properly, then answers as told.
 * Given a `run`, it passes for that process, and stops listening when that ends.
 */
export async function replaceMaster(sandbox, answer, protocol = PROTOCOL, run = undefined) {
  await sandbox.tether(["master", "start"]);
  await sandbox.tether(["master", "stop"]);
  const address = JSON.parse(sandbox.read(".git/tether/master.json"));
  if (run) address.process = identityOf(run.pid);
  sandbox.write(".git/tether/master.json", JSON.stringify(address), 0o600);
  const { socketPath, process: identity } = address;
  const server = createServer();
  const sockets = new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (data) => {
      // The command may see that process end before this one does, and a dead master answers nobody.
      if (run && !isAlive(identity)) return socket.terminate();
      const request = JSON.parse(String(data));
      const greeting = { id: request.id, result: { protocol, version: "9.9.9", process: identity } };
      const welcome = { hello: greeting, join: { id: request.id, result: null } }[request.op];
      socket.send(JSON.stringify(welcome ?? answer(request)));
    }),
  );
  await once(server.listen(socketPath), "listening");
  const close = () => {
    for (const socket of sockets.clients) socket.terminate();
    server.close();
  };
  run?.ended.then(close);
  sandbox.onClose(close);
  return { sockets, close };
}
