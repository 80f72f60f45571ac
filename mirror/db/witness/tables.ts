/** The tables in which a mirror stores upstream's log, its cosignatures and its evidence. */
export interface WitnessTables {
  /** The latest checkpoint that this witness has cosigned for each origin. No row is ever deleted. */
  cosigned_checkpoints: { origin: string; log_key: string; note: string };
  /** Validly signed checkpoints that were not cosigned. The next sync tests them for a fork. */
  refused_checkpoints: { body: string; log_key: string; note: string };
  /** The Merkle tree that this mirror has computed from upstream's leaves. */
  upstream_tiles: { level: number; tile_index: number; hashes: Uint8Array };
  /** The last leaf that changed each host's listing. `object_body` is null until the object is known. */
  upstream_leaves: { host: string; leaf_index: number; leaf: string; object_body: string | null };
  /** `seen_at` is this mirror's time, because upstream chooses the time in the leaf. */
  upstream_snapshots: { leaf_index: number; digest: string; leaf: string; seen_at: number };
  /** `subject` is a host, or `log:KIND` for a finding about the log. */
  findings: { subject: string; id: string; recorded_at: number; list_sha256: string | null; finding: string };
  /** Upstream's current signed list, and each one that a finding refers to. */
  signed_lists: { sha256: string; gzip: Uint8Array };
}
