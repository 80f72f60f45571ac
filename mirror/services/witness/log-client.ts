import type { SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import { isSignedByLog, parseCheckpointNote } from "../../../discovery/log/checkpoint.ts";
import { hashText } from "../../../discovery/log/leaf.ts";
import type { TileReader } from "../../../discovery/log/tiled-tree.ts";
import { formatTilePath } from "../../../discovery/log/tiles.ts";
import { parseVerifierKey } from "../../../discovery/log/verifier-key.ts";
import { requestFile, requireBody } from "../../../discovery/registry/request-file.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { decodeText } from "../../../schemas/rules/json.ts";
import { KB, MB } from "../../../schemas/rules/limits.ts";

export const MAX_CHECKPOINT_BYTES = 32 * KB;

/** Reads upstream's log. A failed request rejects with an `IstoError`. */
export interface LogClient {
  fetchCheckpoint(logKey: string): Promise<SignedCheckpoint>;
  /** Its tiles are not authenticated. */
  createTileReader(logKey: string): TileReader;
  /** Resolves to undefined if upstream has deleted the object or serves other content. */
  fetchObject(sha256: string): Promise<string | undefined>;
}

export function createLogClient(httpClient: HttpClient, upstreamUrl: string, signal: AbortSignal): LogClient {
  const requestPath = (path: string, maxBytes: number) =>
    requestFile(httpClient, { url: new URL(`log/${path}`, upstreamUrl).href, maxBytes, signal });
  return {
    async fetchCheckpoint(logKey) {
      const note = decodeText(requireBody(await requestPath("checkpoint", MAX_CHECKPOINT_BYTES), "log/checkpoint"));
      if (await isSignedByLog(parseCheckpointNote(note), parseVerifierKey(logKey))) return { logKey, note };
      throw new IstoError("unavailable", "Its checkpoint is not signed by its log key.");
    },
    createTileReader: (logKey) => async (id) => {
      const path = formatTilePath(id);
      // A new log reuses the tile URLs of the old one, whose cached copies would look like a fork.
      return requireBody(await requestPath(`${path}?log=${parseVerifierKey(logKey).id}`, MB), `log/${path}`);
    },
    async fetchObject(sha256) {
      const { status, body } = await requestPath(`objects/${sha256}`, MB);
      const text = decodeText(body);
      return status === 200 && hashText(text) === sha256 ? text : undefined;
    },
  };
}
