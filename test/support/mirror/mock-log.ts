import { generateKeyPairSync } from "node:crypto";
import { CompactSign } from "jose";
import { signCheckpoint } from "../../../discovery/log/checkpoint.ts";
import { encodeLeaf, hashText } from "../../../discovery/log/leaf.ts";
import { computeEntriesDigest, serializeEntry } from "../../../discovery/log/list-digest.ts";
import { hashLeaf } from "../../../discovery/log/merkle.ts";
import { hashEntry } from "../../../discovery/log/native-list-digest.ts";
import { formatAddCheckpointRequest } from "../../../discovery/log/proof-formats.ts";
import { createTiledTree } from "../../../discovery/log/tiled-tree.ts";
import { encodeEntryBundle, parseTilePath, TILE_WIDTH } from "../../../discovery/log/tiles.ts";
import { createSigner, formatVerifierKey } from "../../../discovery/log/verifier-key.ts";
import { readEntry } from "../../../discovery/registry/read-entry.ts";
import { DAY } from "../../../schemas/rules/limits.ts";

/** A signed upstream with a log whose `leaves`, `entries` and `signer` a test can change independently. */
export async function startMockLog(testNetwork, initialEntries) {
  const { privateKey } = generateKeyPairSync("ed25519");
  const jwk = privateKey.export({ format: "jwk" });
  const files = new Map();
  const buildTree = (leaves) => createTiledTree(0, async () => new Uint8Array()).append(leaves.map(hashLeaf));

  const log = {
    /** The served list. */
    entries: [],
    leaves: [],
    requestedPaths: [],
    signer: undefined,
    minSignatureBytes: 0,
    getLogKey: () => formatVerifierKey(log.signer.key),
    async setOrigin(origin) {
      log.signer = await createSigner("log", origin, jwk);
    },
    appendLeaf: (leaf) => log.leaves.push(encodeLeaf({ time: new Date().toISOString(), ...leaf })),
    /** Logs and serves `entries`, as an honest registry does. */
    publish(entries) {
      const normalizedEntries = entries.map((entry) => readEntry(entry).entry);
      const previousHashes = new Map(log.entries.map((entry) => [entry.id, hashEntry(entry)]));
      for (const entry of normalizedEntries) {
        const [sha256, body] = [hashEntry(entry), serializeEntry(entry)];
        files.set(`/log/objects/${sha256}`, body);
        if (previousHashes.get(entry.id) !== sha256)
          log.appendLeaf({ type: "changed", host: entry.id, object: sha256 });
        previousHashes.delete(entry.id);
      }
      for (const host of previousHashes.keys()) log.appendLeaf({ type: "removed", host });
      log.appendLeaf({ type: "snapshot", object: computeEntriesDigest(normalizedEntries) });
      log.entries = normalizedEntries;
    },
    async signLeaves(leaves = log.leaves, signer = log.signer) {
      const rootHash = await (await buildTree(leaves)).tree.getRootHash();
      return signCheckpoint({ origin: signer.key.name, size: leaves.length, rootHash }, signer);
    },
    async buildWitnessRequest(oldSize, leaves = log.leaves) {
      const proof = await (await buildTree(leaves)).tree.proveConsistency(oldSize);
      return formatAddCheckpointRequest({ oldSize, proof, checkpoint: await log.signLeaves(leaves) });
    },
  };

  const serializeList = () => JSON.stringify({ generatedAt: new Date(), entries: log.entries });

  function signList() {
    const [body, now] = [serializeList(), Date.now()];
    files.set(`/snapshots/${hashText(body)}.json`, body);
    const times = { sequence: now, issuedAt: new Date(now), expiresAt: new Date(now + DAY) };
    const claims = { ...times, registry: hashText(body), logKey: log.getLogKey(), logSize: log.leaves.length };
    return new CompactSign(Buffer.from(JSON.stringify(claims))).setProtectedHeader({ alg: "EdDSA" }).sign(privateKey);
  }

  async function getBody(path) {
    if (path === "/registry.json") return serializeList();
    if (path === "/registry.jws") return (await signList()).padEnd(log.minSignatureBytes);
    if (path === "/log/checkpoint") return log.signLeaves();
    const id = parseTilePath(path.slice("/log/".length));
    if (!id) return files.get(path);
    const start = id.index * TILE_WIDTH;
    if (id.level === "entries") return encodeEntryBundle(log.leaves.slice(start, start + id.width));
    const { tiles } = await buildTree(log.leaves);
    return tiles.find((tile) => tile.id.level === id.level && tile.id.index === id.index)?.data;
  }

  await log.setOrigin("upstream.example/log/1");
  log.publish(initialEntries);
  const origin = await testNetwork.serveHttp(async ({ url }, response) => {
    const [path] = url.split("?");
    log.requestedPaths.push(path);
    const body = await (log.overrideBody?.(path) ?? getBody(path));
    response.writeHead(body === undefined ? 404 : 200, { "isto-log-key": log.getLogKey() }).end(body);
  });
  return Object.assign(log, { url: `${origin}/registry.json`, pin: `${origin}/registry.json#key=${jwk.x}` });
}
