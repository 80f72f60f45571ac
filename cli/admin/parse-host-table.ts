import { type Options, parse } from "csv-parse/sync";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { foldAccents } from "../../util/fold-accents.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const HOST_COLUMN_NAME = /^(?:(?:blocked|holder)[ _-]?)?(?:domain|domena|host|url|website)(?:[ _-]?name)?s?$/i;
/** A title may precede the header. */
const MAX_HEADER_ROW_COUNT = 10;
/** The hosts-file and wildcard notations of published block lists. */
const BLOCK_LIST_PREFIX = /^(?:(?:0\.0\.0\.0|127\.0\.0\.1)\s+|\*?\.)/;

export type HostListPurpose = "import" | "block";

export interface HostList {
  hosts: string[];
  /** One message for each line or entry that was not used. */
  skipped: string[];
}

interface Row {
  lineNumber: number;
  cells: string[];
}

interface Table {
  /** The rows above the header. */
  titleRows: Row[];
  dataRows: Row[];
}

/** Parses one host per line, or CSV. If a header names the host column, the other columns are ignored. */
export function parseHostTable(text: string, purpose: HostListPurpose): HostList {
  const { titleRows, dataRows } = parseWithNamedColumn(text) ?? parseWithoutNamedColumn(text);
  const hosts = new Set<string>();
  const skipped = titleRows.filter(containsHost).map(({ lineNumber }) => `line ${lineNumber}: It is above the header.`);
  for (const { lineNumber, cells } of dataRows) {
    try {
      for (const host of parseRowHosts(cells, purpose)) hosts.add(host);
    } catch (error) {
      skipped.push(`line ${lineNumber}: ${getErrorMessage(error)}`);
    }
  }
  return { hosts: [...hosts], skipped };
}

/** Uses only the header's delimiter, because a spreadsheet does not quote the other ones. */
function parseWithNamedColumn(text: string): Table | undefined {
  const isHostColumnName = (cell: string): boolean => HOST_COLUMN_NAME.test(foldAccents(cell));
  const findHeaderIndex = (rows: Row[]): number =>
    rows.findIndex((row) => row.cells.some(isHostColumnName) && !containsHost(row));
  for (const delimiter of DELIMITERS) {
    const options = { delimiter, comment_no_infix: true };
    const leadingRows = parseRows(text, { ...options, to: MAX_HEADER_ROW_COUNT, skip_records_with_error: true });
    if (findHeaderIndex(leadingRows) === -1) continue;
    const rows = parseRows(text, options);
    const headerIndex = findHeaderIndex(rows);
    const isHostColumn = rows[headerIndex]?.cells.map(isHostColumnName) ?? [];
    const dataRows = rows
      .slice(headerIndex + 1)
      .map((row) => ({ ...row, cells: row.cells.filter((_, index) => isHostColumn[index]) }));
    return { titleRows: rows.slice(0, headerIndex), dataRows };
  }
  return undefined;
}

/** A first row of several cells with no dot in them is a header, and cannot be a mistyped host with a note. */
function parseWithoutNamedColumn(text: string): Table {
  const rows = parseRows(text, { delimiter: DELIMITERS });
  const firstCells = rows[0]?.cells.filter(Boolean) ?? [];
  const hasHeader = firstCells.length > 1 && firstCells.every((cell) => !cell.includes("."));
  return { titleRows: [], dataRows: rows.slice(hasHeader ? 1 : 0) };
}

function parseRows(text: string, options: Options): Row[] {
  const rows: Row[] = [];
  try {
    parse(text.replace(/\r\n?/g, "\n"), {
      comment: "#",
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      ...options,
      on_record(record: string[], { lines: lineNumber }) {
        const cells = record.map((cell) => cell.replace(/\s#.*/, "").trim());
        if (cells.some(Boolean)) rows.push({ lineNumber, cells });
        return record;
      },
    });
  } catch (cause) {
    throw new IstoError("input", `The file is not valid CSV. ${getErrorMessage(cause)}`, { cause });
  }
  return rows;
}

function parseRowHosts(cells: string[], purpose: HostListPurpose): string[] {
  const results = cells
    .filter(Boolean)
    .map((cell) => tryParseHost(purpose === "block" ? cell.replace(BLOCK_LIST_PREFIX, "") : cell));
  const hosts = [...new Set(results.filter((result) => typeof result === "string"))];
  if (hosts.length === 0) throw results[0] ?? new IstoError("input", "The host column is empty.");
  // Another column may name the reporter or the imitated site, which must not be blocked.
  if (purpose === "block" && hosts.length > 1) {
    const advice = 'Name one column "domain" in a header row.';
    throw new IstoError("input", `Expected one domain per line, found ${hosts.join(" and ")}. ${advice}`);
  }
  return hosts;
}

function containsHost({ cells }: Row): boolean {
  return cells.some((cell) => typeof tryParseHost(cell.replace(BLOCK_LIST_PREFIX, "")) === "string");
}

function tryParseHost(cell: string): string | Error {
  try {
    return parseHost(cell);
  } catch (error) {
    return error as Error;
  }
}
