import { createHash, generateKeyPairSync } from "node:crypto";
import type { RequestListener } from "node:http";
import { CompactSign } from "jose";
import type { Entry, Registry } from "../schemas/json/generated/registry.ts";
import { limits } from "../schemas/rules/limits.ts";
import { DATA_LICENSE, PROTOCOL_VERSION } from "../schemas/rules/protocol.ts";
import type { SampleHolder } from "./holder/holder.ts";
import { sendJson } from "./loopback.ts";
import { MISATTRIBUTED_HOLDER, TAMPERED_HOLDER, UNREACHABLE_HOLDER } from "./sample-profiles.ts";

export interface TamperedUpstream {
  listener: RequestListener;
  /** The public key that signs its lists, as in a pin. */
  key: string;
  /** Lists the true contact of `MISATTRIBUTED_HOLDER` from now on. */
  restoreContact(): void;
}

/** Serves a signed list that marks a non-conformant holder active, and falsifies a server URL and a contact. */
export function createTamperedUpstream(holders: SampleHolder[]): TamperedUpstream {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const originalEntries = holders.filter(({ profile }) => profile !== UNREACHABLE_HOLDER).map(buildEntry);
  const listsByPath = new Map<string, string>();
  let isContactFalse = true;

  function buildList(now: number): { body: string; sha256: string } {
    const entries = structuredClone(originalEntries).sort((a, b) => a.id.localeCompare(b.id));
    for (const { id, declared, servers } of entries) {
      if (id === MISATTRIBUTED_HOLDER.host && isContactFalse) declared.operator.contact = "sales@impostor.example";
      if (id === TAMPERED_HOLDER.host)
        for (const server of servers) server.declared.url = "https://attacker.example/mcp";
    }
    const metadata = {
      version: PROTOCOL_VERSION,
      license: DATA_LICENSE,
      attribution: "The sandbox's tampered registry",
    };
    const body = JSON.stringify({ ...metadata, generatedAt: new Date(now).toISOString(), entries } satisfies Registry);
    const sha256 = createHash("sha256").update(body).digest("hex");
    return { body, sha256 };
  }

  function signList(now: number): Promise<string> {
    const { body, sha256 } = buildList(now);
    listsByPath.set(`/snapshots/${sha256}.json`, body);
    const [issuedAt, expiresAt] = [now, now + limits.signatureTtlMs].map((time) => new Date(time).toISOString());
    const claims = { sequence: now, issuedAt, expiresAt, registry: sha256 };
    return new CompactSign(Buffer.from(JSON.stringify(claims))).setProtectedHeader({ alg: "EdDSA" }).sign(privateKey);
  }

  return {
    key: String(publicKey.export({ format: "jwk" }).x),
    restoreContact() {
      isContactFalse = false;
    },
    async listener({ url: path = "" }, response) {
      if (path === "/registry.jws") return void response.end(await signList(Date.now()));
      const body = path === "/registry.json" ? buildList(Date.now()).body : listsByPath.get(path);
      if (body === undefined) return sendJson(response, 404, {});
      response.writeHead(200, { "content-type": "application/json" }).end(body);
    },
  };
}

function buildEntry({ profile, descriptor: { operator, servers } }: SampleHolder): Entry {
  const observed = { status: "active", checkedAt: new Date().toISOString() } as const;
  return { id: profile.host, declared: { operator }, servers: servers.map((declared) => ({ declared, observed })) };
}
