import type { IncomingHttpHeaders } from "node:http";
import Fastify, { type FastifyInstance, type FastifyReply } from "fastify";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { toApiError } from "../api-error.ts";
import { matchesSecret } from "./secret.ts";
import type { TicketStore } from "./ticket-store.ts";

/** Sent with every response. */
export const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  // The page's URL contains the secret, and the page links to holders.
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

interface Credentials {
  pageSecret: string;
  linkSecret?: string;
  ticketStore: TicketStore;
}

/** Creates a server that answers an empty 403 unless a path's first segment is a secret or an unused ticket. */
export function createAuthenticatedServer({ pageSecret, linkSecret, ticketStore }: Credentials): FastifyInstance {
  const server = Fastify({
    forceCloseConnections: true,
    frameworkErrors: (_error, _request, reply) => sendForbidden(reply),
  });
  server.addHook("onRequest", async ({ headers, url, socket }, reply) => {
    if (!isSameOrigin(headers, server.listeningOrigin)) return sendForbidden(reply);
    reply.headers(SECURITY_HEADERS);
    const token = url.split("/")[1] ?? "";
    if ([pageSecret, linkSecret].some((secret) => secret && matchesSecret(token, secret))) return;
    return (await ticketStore.redeem(token, socket)) ? reply.redirect(`/${pageSecret}/`, 303) : sendForbidden(reply);
  });
  server.setNotFoundHandler((_request, reply) => sendForbidden(reply));
  server.setErrorHandler((error, _request, reply) => {
    const isUnavailable = error instanceof IstoError && error.kind === "unavailable";
    return reply.code(isUnavailable ? 503 : 400).send(toApiError(error));
  });
  return server;
}

/** A foreign `Host` indicates DNS rebinding, and a foreign `Origin` a cross-site request. */
function isSameOrigin(headers: IncomingHttpHeaders, origin: string): boolean {
  return `http://${headers.host}` === origin && (headers.origin ?? origin) === origin;
}

function sendForbidden(reply: FastifyReply): FastifyReply {
  return reply.code(403).headers(SECURITY_HEADERS).send();
}
