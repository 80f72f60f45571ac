import type { LeafType } from "../../../discovery/log/leaf.ts";

/** The tables of the transparency log. */
export interface LogTables {
  /** `leaf` is the hashed JSON. The other columns repeat its fields for queries. */
  log_leaves: { leaf_index: number; type: LeafType; host: string | null; object: string | null; leaf: string };
  /** Each tile at its current width. A narrower tile is a prefix of it. */
  log_tiles: { level: number; tile_index: number; hashes: Uint8Array };
  log_objects: { sha256: string; host: string; body: string };
  /** The result of replaying every leaf. `entry_object` is null for a host that the operator has removed. */
  log_hosts: { host: string; entry_object: string | null };
  /** Verdicts that the next snapshot appends. Their objects are already in `log_objects`. */
  log_queue: { position: number; host: string; time: number; object: string };
}
