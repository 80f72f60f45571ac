import { HASH_BYTES } from "../../../discovery/log/merkle.ts";
import { encodeEntryBundle, getTileId, type TileId } from "../../../discovery/log/tiles.ts";
import { storedCosignedSnapshot } from "../../db/log/log-documents.ts";
import { findLogObject } from "../../db/log/object-repository.ts";
import { loadBundleLeaves, loadTileHashes } from "../../db/log/tree-repository.ts";
import type { Db } from "../../db/types.ts";
import {
  type CosignedSnapshot,
  formatCosignedCheckpoint,
  formatCosignedProof,
} from "../../domain/cosigned-snapshot.ts";
import type { SnapshotPublisher } from "../interfaces.ts";

/** The log's public files. Each method resolves to undefined if its file does not exist. */
export interface LogReader {
  /** The latest checkpoint, with the cosignatures that it has so far. */
  loadCheckpoint(): Promise<string | undefined>;
  /** The proof of the last cosigned list until that expires, and otherwise of the latest list. */
  loadListProof(): Promise<string | undefined>;
  loadTile(id: TileId): Promise<Uint8Array | undefined>;
  loadObject(sha256: string): Promise<string | undefined>;
}

export interface LogReaderDependencies {
  db: Db;
  publisher: Pick<SnapshotPublisher, "getSnapshot">;
  hasWitnesses: boolean;
  now(): number;
}

export function createLogReader({ db, publisher, hasWitnesses, now }: LogReaderDependencies): LogReader {
  const getLogHead = () => publisher.getSnapshot().list?.log;
  let lastCosigned: CosignedSnapshot | undefined;

  async function loadCosignedSnapshot(): Promise<CosignedSnapshot | undefined> {
    // Like the list, the proof is still served while the database is unreachable.
    if (hasWitnesses) lastCosigned = await storedCosignedSnapshot.read(db).catch(() => lastCosigned);
    return lastCosigned && now() < lastCosigned.expiresAt ? lastCosigned : undefined;
  }

  return {
    async loadCheckpoint() {
      const cosigned = await loadCosignedSnapshot();
      const checkpoint = getLogHead()?.checkpoint;
      return cosigned && cosigned.log.checkpoint === checkpoint ? formatCosignedCheckpoint(cosigned) : checkpoint;
    },
    async loadListProof() {
      const cosigned = await loadCosignedSnapshot();
      return cosigned ? formatCosignedProof(cosigned) : getLogHead()?.proof;
    },
    async loadTile(id) {
      if (id.width > getTileId(id.level, id.index, getLogHead()?.size ?? 0).width) return undefined;
      if (id.level === "entries") return encodeEntryBundle(await loadBundleLeaves(db, id));
      return (await loadTileHashes(db, id)).subarray(0, id.width * HASH_BYTES);
    },
    loadObject: (sha256) => findLogObject(db, sha256),
  };
}
