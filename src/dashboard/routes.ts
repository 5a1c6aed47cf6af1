import { readFileSync } from "node:fs";
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { messageOf, TetherError } from "../core/errors.ts";
import { compiledFile } from "../system/installation.ts";
import { confinePage, redeemOnce, requireOwnOrigin, requireToken } from "./access.ts";
import { Feed, fitForPage, parseWatch } from "./feed.ts";
import type { Sources } from "./sources.ts";
import type { Override } from "./views.ts";

/** The page's own files. They are the same for every repository, so they need no token. */
const PAGE_FILES = [
  ["/", "index.html", "text/html"],
  ["/main.js", "main.js", "text/javascript"],
  ["/style.css", "style.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
] as const;
const OVERRIDES: Override[] = ["allow", "replan", "release"];
const MOST_WATCHES = 8;

export function createRoutes(
  sources: Sources,
  token: string,
  ticket: string,
): Hono<{ Bindings: HttpBindings }> {
  const feed = new Feed(sources);
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(confinePage, requireOwnOrigin);

  for (const [path, file, type] of PAGE_FILES) {
    const content = readFileSync(compiledFile(`dashboard/${file}`), "utf8");
    const headers = { "content-type": `${type}; charset=utf-8`, "cache-control": "no-store" };
    app.get(path, (context) => context.body(content, 200, headers));
  }

  app.get("/open/:ticket", redeemOnce(ticket, token));
  app.use(requireToken(token));

  // One stream for all that a tab shows, as a browser opens only six connections to a host.
  app.get("/api/live", (context) => {
    const watches = (context.req.queries("watch") ?? []).map(parseWatch);
    if (watches.length === 0 || watches.length > MOST_WATCHES)
      throw new TetherError(`expected 1 to ${MOST_WATCHES} topics to watch, and got ${watches.length}.`);
    const gone = new AbortController();
    context.env.outgoing.on("close", () => gone.abort());
    const response = streamSSE(context, async (stream) => {
      await Promise.all(
        watches.map((watch) => feed.follow(watch, gone.signal, (data) => stream.writeSSE({ data }))),
      );
    });
    response.headers.set("cache-control", "no-store");
    return response;
  });

  for (const override of OVERRIDES) {
    app.post(`/api/intents/:id/${override}`, async (context) => {
      const [idPrefix, seen] = [context.req.param("id"), context.req.query("seen")];
      try {
        await sources.master.request(override, { idPrefix, seen });
      } finally {
        feed.refresh();
      }
      return context.body(null, 204);
    });
  }

  app.post("/api/landings", async (context) => {
    const preview = await sources.lander.preview(context.req.query("work"));
    return context.body(JSON.stringify(preview, fitForPage), 200, { "content-type": "application/json" });
  });
  app.post("/api/landings/:id/confirm", (context) => {
    sources.lander.confirm(context.req.param("id"), () => feed.refresh());
    return context.body(null, 204);
  });

  return app.onError((error, context) =>
    context.json({ error: messageOf(error) }, error instanceof TetherError ? 400 : 500),
  );
}
