import { generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import { cosignCheckpoint, parseCheckpointNote } from "../../../../discovery/log/checkpoint.ts";
import { verifyConsistency } from "../../../../discovery/log/merkle.ts";
import { parseAddCheckpointRequest } from "../../../../discovery/log/proof-formats.ts";
import { createSigner, formatVerifierKey } from "../../../../discovery/log/verifier-key.ts";

export const generateJwk = () => generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });

/** The state of a c2sp.org/tlog-witness witness that accepts any log. `addCheckpoint` resolves to a response. */
export async function createMockWitness(name, now = Date.now) {
  const signer = await createSigner("witness", name, generateJwk());
  const headsByOrigin = new Map();
  return {
    key: formatVerifierKey(signer.key),
    async addCheckpoint({ oldSize, proof, checkpoint }) {
      const note = parseCheckpointNote(checkpoint);
      const head = headsByOrigin.get(note.origin);
      if (oldSize !== (head?.size ?? 0)) return { status: 409, body: `${head?.size ?? 0}\n` };
      if (head && !verifyConsistency(head, note, proof)) return { status: 422, body: "inconsistent" };
      headsByOrigin.set(note.origin, note);
      return { status: 200, body: await cosignCheckpoint(note, signer, now()) };
    },
  };
}

/** Serves a mock witness on loopback. While `mode` is `down` it responds with 503, and while `hung` not at all. */
export async function startMockWitness(testNetwork, name, now = Date.now) {
  const { key, addCheckpoint } = await createMockWitness(name, now);
  const witness = { key, mode: "up", requestCount: 0, args: [] };
  const url = await testNetwork.serveHttp(async (request, response) => {
    witness.requestCount++;
    if (witness.mode === "hung") return;
    if (witness.mode === "down" || request.url !== "/witness/add-checkpoint") return response.writeHead(503).end();
    const { status, body } = await addCheckpoint(parseAddCheckpointRequest(await text(request)));
    response.writeHead(status).end(body);
  });
  return Object.assign(witness, { args: ["--witness", `${url}#key=${key}`] });
}
