import { signCheckpoint } from "../../../discovery/log/checkpoint.ts";
import { type Leaf, serializeLeaf } from "../../../discovery/log/leaf.ts";
import type { ListProof } from "../../../discovery/log/list-proof.ts";
import { hashLeaf } from "../../../discovery/log/merkle.ts";
import { formatVerifierKey } from "../../../discovery/log/verifier-key.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { findLastLeaf, type LogAppend, openStoredTree } from "../../db/log/tree-repository.ts";
import { listQueuedVerdicts } from "../../db/log/verdict-queue.ts";
import type { Db } from "../../db/types.ts";
import type { HostRecord } from "../../domain/host-record.ts";
import type { SigningKey } from "../publishing/keys.ts";
import { findListChanges } from "./list-changes.ts";
import { createListComparer } from "./list-comparer.ts";
import { loadLogSigner } from "./log-signer.ts";

export interface AppendInput {
  /** Ordered by host. */
  entries: readonly Entry[];
  /** Ordered by host. */
  records: readonly HostRecord[];
  signingKey: SigningKey;
  now: number;
}

export interface PreparedAppend {
  /** It has no leaves if the log already describes the list. */
  append: LogAppend;
  /** The log's verifier key. */
  key: string;
  /** The proof of the last leaf, under the signed checkpoint. Neither may be served before the commit. */
  listProof: Omit<ListProof, "jws">;
}

export interface LogAppender {
  /**
   * Computes the leaves that bring the log up to date with `entries`, and writes nothing. If another instance appends
   * meanwhile, `commitSnapshot` rejects the result. The cost does not depend on the length of the log.
   */
  prepareAppend(input: AppendInput): Promise<PreparedAppend>;
}

export function createLogAppender(db: Db): LogAppender {
  const compareWithLog = createListComparer(db);

  async function prepareLeaves({ entries, records, now }: AppendInput, lastLeaf: Leaf | undefined) {
    const time = new Date(now).toISOString();
    const { digest, before, after, objects } = await compareWithLog(entries, lastLeaf?.object);
    const verdicts = await listQueuedVerdicts(db);
    const changes = await findListChanges(db, { before, after, records, time });
    const leaves = verdicts
      .map(({ host, object, time }): Leaf => ({ type: "verdict", time: new Date(time).toISOString(), host, object }))
      .concat(changes.map(({ leaf }) => leaf));
    if (leaves.length > 0 || !lastLeaf) leaves.push({ type: "snapshot", time, object: digest });

    for (const { removalObject } of changes) if (removalObject) objects.push(removalObject);
    return { leaves, objects, lastQueuePosition: verdicts.at(-1)?.position };
  }

  async function prepareAppend(input: AppendInput): Promise<PreparedAppend> {
    const last = await findLastLeaf(db);
    const firstIndex = last ? last.index + 1 : 0;
    const { leaves, ...rows } = await prepareLeaves(input, last?.leaf);
    const leafHashes: Uint8Array[] = [];
    for await (const batch of iterateInBatches(leaves))
      leafHashes.push(...batch.map((leaf) => hashLeaf(Buffer.from(serializeLeaf(leaf)))));
    const { tiles, tree } = await openStoredTree(db, firstIndex).append(leafHashes);

    const size = firstIndex + leaves.length;
    const signer = await loadLogSigner(db, input.signingKey);
    const checkpoint = { origin: signer.key.name, size, rootHash: await tree.getRootHash() };
    return {
      append: { firstIndex, leaves, tiles, ...rows },
      key: formatVerifierKey(signer.key),
      listProof: {
        index: size - 1,
        leaf: serializeLeaf((leaves.at(-1) ?? last?.leaf) as Leaf),
        proof: await tree.proveInclusion(size - 1),
        checkpoint: await signCheckpoint(checkpoint, signer),
      },
    };
  }

  return { prepareAppend };
}
