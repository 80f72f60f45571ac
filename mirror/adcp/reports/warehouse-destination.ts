import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { DATA_LICENSE } from "../../../schemas/rules/protocol.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import {
  WarehouseAccessError,
  type WarehouseTransaction,
  withWarehouseTransaction,
} from "../../db/adcp/warehouse-repository.ts";
import { createRowMapper, FEED_COLUMNS, type FeedRow } from "../../domain/adcp/feed-table.ts";
import type { DestinationGeneration } from "../../domain/adcp/principal-record.ts";
import type { Snapshot } from "../../services/interfaces.ts";
import type { DestinationClient } from "./destination-client.ts";

/** proof_warehouse_materialization: the schema's comment contains the ref, then the registry commits its tables. */
export function createWarehouseDestination(
  url: string,
  { ref, configuration }: DestinationGeneration,
  signal: AbortSignal,
): DestinationClient {
  /** Every transaction verifies the proof, because a dropped schema's name can be taken by another owner. */
  async function runInProvenSchema<Result>(
    operation: (transaction: WarehouseTransaction) => Promise<Result>,
  ): Promise<Result | "denied"> {
    try {
      return await withWarehouseTransaction({ url, schema: configuration.location, signal }, async (transaction) =>
        (await transaction.readSchemaComment()).includes(ref) ? operation(transaction) : "denied",
      );
    } catch (error) {
      if (error instanceof WarehouseAccessError) return "denied";
      throw error;
    }
  }

  return {
    hasProof: async () => (await runInProvenSchema(async () => true)) === true,

    async runProbe() {
      const result = await runInProvenSchema((transaction) => transaction.prepareTables().then(transaction.commit));
      return result === "denied" ? "unwritable" : "proven";
    },

    async deliverSnapshot(snapshot, isAuthorized) {
      const { sequence, generatedAt, attribution, entries } = snapshot;
      const rows = await buildRows(snapshot);
      const sha256 = await computeCanonicalDigest(rows);
      const counts = { rowCount: rows.length, hostCount: entries.length };
      const revision = { ref, sequence, generatedAt, ...counts, sha256, license: DATA_LICENSE, attribution };
      return runInProvenSchema(async (transaction) => {
        await transaction.prepareTables();
        // The revision exists if a previous attempt crashed after its commit.
        if (!(await transaction.insertRevision(revision))) return "delivered";
        const storedSha256 = await computeCanonicalDigest(await transaction.insertRows(revision, rows));
        if (storedSha256 !== sha256) {
          throw new Error(`Revision ${sequence}: expected digest ${sha256}, but the stored rows have ${storedSha256}.`);
        }
        if (!(await isAuthorized())) return "withheld";
        await transaction.commit();
        return "delivered";
      });
    },
  };
}

async function buildRows({ entries, report }: Snapshot): Promise<FeedRow[]> {
  const toRows = createRowMapper(report);
  const rows: FeedRow[] = [];
  for await (const batch of iterateInBatches(entries)) rows.push(...batch.flatMap(toRows));
  return rows;
}

/** SHA-256 of the rows as RFC 8785 JSON lines, sorted, with timestamps in UTC to the millisecond. */
async function computeCanonicalDigest(rows: FeedRow[]): Promise<string> {
  const lines: string[] = [];
  for await (const batch of iterateInBatches(rows)) lines.push(...batch.map(toCanonicalLine));
  return lines
    .sort()
    .reduce((digest, line) => digest.update(line), createHash("sha256"))
    .digest("hex");
}

function toCanonicalLine(row: FeedRow): string {
  const cells = Object.entries(FEED_COLUMNS).map(([name, type]) => {
    const value = row[name as keyof FeedRow];
    return [name, type === "TIMESTAMP" && value ? new Date(value).toISOString() : value];
  });
  return `${canonicalize(Object.fromEntries(cells))}\n`;
}
