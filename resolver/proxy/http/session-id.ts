import { createHash, randomUUID } from "node:crypto";
import type { ClientFeatures } from "../mcp/session-dispatcher.ts";

// A session id contains what `initialize` established, so that any instance can serve it and an idle session needs no
// memory. It is not a credential: the person comes from the authentication of each request.

const SESSION_ID_PATTERN = /^((\d{4}-\d\d-\d\d)\.([01])([01])\.[\da-f-]{36})\.([\w-]{43})$/;

export function createSessionId({ revision, supportsForms, supportsView }: ClientFeatures, person: string): string {
  const payload = `${revision}.${Number(supportsForms)}${Number(supportsView)}.${randomUUID()}`;
  return `${payload}.${computeDigest(payload, person)}`;
}

/** Returns undefined if `sessionId` is malformed or was created for another person. */
export function parseSessionId(sessionId: string, person: string): ClientFeatures | undefined {
  const [, payload = "", revision = "", formFlag, viewFlag, digest] = sessionId.match(SESSION_ID_PATTERN) ?? [];
  return digest === computeDigest(payload, person)
    ? { revision, supportsForms: formFlag === "1", supportsView: viewFlag === "1" }
    : undefined;
}

function computeDigest(payload: string, person: string): string {
  return createHash("sha256").update(`${payload} ${person}`).digest("base64url");
}
