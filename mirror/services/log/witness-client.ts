// The log's side of c2sp.org/tlog-witness.
import { getCosignatureTime, parseCheckpointNote } from "../../../discovery/log/checkpoint.ts";
import { parseDecimal } from "../../../discovery/log/encoding.ts";
import { formatAddCheckpointRequest } from "../../../discovery/log/proof-formats.ts";
import { parseVerifierKey } from "../../../discovery/log/verifier-key.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import type { HttpResponse } from "../../../net/http/http-response.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { decodeText } from "../../../schemas/rules/json.ts";
import { KB } from "../../../schemas/rules/limits.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import { openStoredTree } from "../../db/log/tree-repository.ts";
import type { Db } from "../../db/types.ts";
import type { Cosignature } from "../../domain/cosigned-snapshot.ts";
import type { LogHead } from "../../domain/snapshot-head.ts";
import type { WitnessAddress } from "../../witness-options.ts";

const MAX_RESPONSE_BYTES = 16 * KB;
const FORK_HINT = "If this server started from an old copy of its store, back it up and run isto admin restore.";
const INCONSISTENCY_CAUSE = `The checkpoint is inconsistent with one that it has cosigned. ${FORK_HINT}`;

/** What the specification's status codes mean for this registry's operator. */
const REFUSAL_CAUSES: Record<number, string> = {
  403: "It does not trust this log's key. After a rotation, a mirror needs the new pin and one sync.",
  404: "Its URL is wrong, or it does not know this log. A mirror needs one sync, and after a restore isto admin accept-log.",
  409: INCONSISTENCY_CAUSE,
  422: INCONSISTENCY_CAUSE,
};

export interface WitnessClient {
  /** Resolves to a verified cosignature of the checkpoint. */
  requestCosignature(log: LogHead, signal: AbortSignal): Promise<Cosignature>;
}

export function createWitnessClient(
  { db, httpClient }: { db: Db; httpClient: Pick<HttpClient, "request"> },
  { url, key }: WitnessAddress,
): WitnessClient {
  const verifierKey = parseVerifierKey(key);
  /** The size that the witness is assumed to have cosigned last. A 409 response corrects it. */
  let oldSize = 0;

  async function postCheckpoint({ size, checkpoint }: LogHead, signal: AbortSignal): Promise<HttpResponse> {
    const proof = await openStoredTree(db, size).proveConsistency(oldSize);
    const body = formatAddCheckpointRequest({ oldSize, proof, checkpoint });
    const headers = { "content-type": "text/plain; charset=utf-8" };
    const options = { method: "POST", headers, body, maxBytes: MAX_RESPONSE_BYTES, signal };
    return httpClient.request(`${url}/add-checkpoint`, { ...options, urlPolicy: "trusted" });
  }

  async function requestCosignature(log: LogHead, signal: AbortSignal): Promise<Cosignature> {
    if (oldSize > log.size) oldSize = 0;
    let response = await postCheckpoint(log, signal);
    if (response.status === 409) {
      oldSize = parseDecimal(decodeText(response.body).trim(), "size in the witness's response");
      if (oldSize > log.size) {
        const sizes = `The witness has cosigned size ${oldSize}; the log has size ${log.size}.`;
        throw new IstoError("unavailable", `${sizes} ${FORK_HINT}`);
      }
      response = await postCheckpoint(log, signal);
    }
    const body = decodeText(response.body);
    if (response.status !== 200) {
      const cause = REFUSAL_CAUSES[response.status] ?? quoteText(body);
      throw new IstoError("unavailable", `The witness responded with HTTP ${response.status}. ${cause}`);
    }
    oldSize = log.size;
    // The response may also contain signatures of other keys.
    for (const line of body.match(/^— .+\n/gm) ?? []) {
      const time = await getCosignatureTime(parseCheckpointNote(log.checkpoint + line), verifierKey);
      if (time !== undefined) return { witness: key, line, time };
    }
    throw new IstoError("unavailable", `The witness's response has no valid cosignature by ${key}.`);
  }

  return { requestCosignature };
}
