// A web site on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** `pages` has, by path, a function of the response. `requests` are the paths that were asked for. */
export async function startSite(pages = {}) {
  const site = { requests: [], connections: 0, host: "", url: "" };
  const server = createServer((request, response) => {
    site.requests.push(request.url);
    (pages[request.url] ?? page("No such page", "text/plain", 404))(response);
  });
  server.on("connection", () => site.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return Object.assign(site, { host, url: `http://${host}` });
}

export const page =
  (body, type = "text/html", status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": type, ...headers }).end(body);

export const redirect = (location) => (response) => response.writeHead(302, { location }).end();
