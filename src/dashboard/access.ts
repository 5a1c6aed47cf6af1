// Who gets an answer. Any web page can send requests to loopback, and so can any user of the machine.
import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

const SELF = ["'self'"];
const NONE = ["'none'"];

export const confinePage: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // With trusted types, the browser itself refuses to turn a string into markup.
    requireTrustedTypesFor: ["'script'"],
  },
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

/** Refuses a foreign Host or Origin. A site can point its name at 127.0.0.1, but the browser then sends that name. */
export const requireOwnOrigin: MiddlewareHandler<{ Bindings: HttpBindings }> = async (context, next) => {
  const { headers, socket } = context.env.incoming;
  const own = ["127.0.0.1", "localhost"]
    .map((name) => new URL(`http://${name}:${socket.localPort}`))
    .find(({ host }) => host === headers.host);
  if (own && (headers.origin ?? own.origin) === own.origin) return next();
  return context.json({ error: "only the address that `tether dashboard` printed is served." }, 403);
};

/** Requires the token in a header, because a cookie would also go to every other port of this host. */
export function requireToken(token: string): MiddlewareHandler {
  const expected = sha256(`Bearer ${token}`);
  return async (context, next) => {
    if (timingSafeEqual(sha256(context.req.header("authorization") ?? ""), expected)) return next();
    context.header("www-authenticate", "Bearer");
    return context.json(
      { error: "the token is missing or wrong. Open the address that `tether dashboard` printed." },
      401,
    );
  };
}

/** Sends the first browser that comes with the ticket to the page, with the token. */
export function redeemOnce(ticket: string, token: string): MiddlewareHandler {
  let isUsed = false;
  return async (context, next) => {
    if (isUsed || !timingSafeEqual(sha256(context.req.param("ticket") ?? ""), sha256(ticket))) return next();
    // A program that only asks what the address is must not use it up.
    if (context.req.method === "HEAD") return context.html("");
    isUsed = true;
    context.header("cache-control", "no-store");
    return context.redirect(`/#token=${token}`);
  };
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
