import { createHash } from "node:crypto";
import { stringify } from "csv-stringify/sync";
import { ByteWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { createRowMapper, FEED_COLUMNS, type FeedRow } from "../../domain/adcp/feed-table.ts";
import type { Snapshot } from "../../services/interfaces.ts";
import type { FileFormat } from "../rules/supported-features.ts";

export interface FeedFile {
  name: string;
  type: string;
  body: Uint8Array;
  rowCount: number;
  sha256: string;
}

interface FeedWriter {
  addRows(rows: FeedRow[]): unknown;
  finish(): Promise<Uint8Array>;
}

const FORMATS: Record<FileFormat, { type: string; createWriter(): FeedWriter }> = {
  jsonl: {
    type: "application/x-ndjson",
    createWriter: () => createTextWriter("", (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("")),
  },
  csv: {
    type: "text/csv; charset=utf-8",
    createWriter: () => createTextWriter(formatCsv([], true), (rows) => formatCsv(rows, false)),
  },
  parquet: { type: "application/vnd.apache.parquet", createWriter: createParquetWriter },
};

export async function buildFeedFile(
  { entries, report }: Pick<Snapshot, "entries" | "report">,
  format: FileFormat,
): Promise<FeedFile> {
  const { type, createWriter } = FORMATS[format];
  const toRows = createRowMapper(report);
  const writer = createWriter();
  let rowCount = 0;
  for await (const batch of iterateInBatches(entries)) {
    const batchRows = batch.flatMap(toRows);
    await writer.addRows(batchRows);
    rowCount += batchRows.length;
  }
  const body = await writer.finish();
  return { name: `servers.${format}`, type, body, rowCount, sha256: createHash("sha256").update(body).digest("hex") };
}

function createTextWriter(header: string, formatRows: (rows: FeedRow[]) => string): FeedWriter {
  const chunks = [Buffer.from(header)];
  return { addRows: (rows) => chunks.push(Buffer.from(formatRows(rows))), finish: async () => Buffer.concat(chunks) };
}

/** Cells contain holders' text: formulas are escaped, and semicolons quoted for spreadsheets that split on them. */
function formatCsv(rows: FeedRow[], header: boolean): string {
  return stringify(rows, { header, columns: Object.keys(FEED_COLUMNS), escape_formulas: true, quoted_match: /;/ });
}

function createParquetWriter(): FeedWriter {
  const toColumns = (rows: FeedRow[]) =>
    Object.entries(FEED_COLUMNS).map(([name, type]) => {
      const cells = rows.map((row) => row[name as keyof FeedRow]);
      return { name, type, data: type === "TIMESTAMP" ? cells.map((time) => time && new Date(time)) : cells };
    });
  const byteWriter = new ByteWriter();
  const parquetWriter = new ParquetWriter({
    writer: byteWriter,
    schema: schemaFromColumnData({ columnData: toColumns([]) }),
  });
  return {
    addRows: (rows) => parquetWriter.write({ columnData: toColumns(rows) }),
    async finish() {
      await parquetWriter.finish();
      return new Uint8Array(byteWriter.getBuffer());
    },
  };
}
