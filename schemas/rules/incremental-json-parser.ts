import { tryParseJson } from "../../util/try-parse-json.ts";
import { parseJson } from "./json.ts";
import { createJsonScanner } from "./json-scanner.ts";
import { isObject } from "./shape.ts";

export interface IncrementalJsonParser {
  /** Never throws. Its duration depends only on the size of `chunk` and of the array items that end in it. */
  write(chunk: string): void;
  /** Returns the parsed value, or throws the error that `parseJson` throws for the whole text. */
  end(): unknown;
}

/** Stands for a run of items that was parsed, so that a later error still gets its line and column. */
interface ParsedItemsPlaceholder {
  /** Its array's index in `mappedArrays`, if this is that array's first run. */
  arrayIndex: number | undefined;
  lineBreakCount: number;
  lastLineLength: number;
}

/** The depth of an array that is a member of the root. */
const ARRAY_DEPTH = 2;

/**
 * Parses a JSON object whose largest members are arrays, and retains neither their text nor their unmapped
 * items. The result is that of `parseJson`, with `mapItem` applied to each item of those arrays.
 *
 * `JSON.parse` validates every character: each run of items up to a comma when it arrives, and the residual
 * text at the end. In that text, an array with several items is `[INDEX, LAST_ITEM]`, where INDEX refers
 * to its other items. `JSON.parse` therefore also decides what an escaped or repeated key means.
 */
export function createIncrementalJsonParser(mapItem: (item: unknown, index: number) => unknown): IncrementalJsonParser {
  const scanner = createJsonScanner();
  const residualParts: (string | ParsedItemsPlaceholder)[] = [];
  const mappedArrays: unknown[][] = [];
  /** The text after `residualParts`, up to the current chunk. */
  let pendingText = "";
  /** The mapped items of the array that is open. */
  let openArray: unknown[] | undefined;
  let isRootObject: boolean | undefined;
  let hasSyntaxError = false;

  function parseRun(run: string, mappedItems: unknown[]): void {
    // The added item makes the run's last comma valid.
    const items = hasSyntaxError ? undefined : tryParseJson(`[${run}0]`);
    if (!Array.isArray(items)) {
      hasSyntaxError = true;
      residualParts.push(run);
      return;
    }
    const arrayIndex = mappedItems.length === 0 ? mappedArrays.push(mappedItems) - 1 : undefined;
    const lines = run.split(/\r\n?|\n/);
    residualParts.push({ arrayIndex, lineBreakCount: lines.length - 1, lastLineLength: lines.at(-1)?.length ?? 0 });
    for (const item of items.slice(0, -1)) mappedItems.push(mapItem(item, mappedItems.length));
  }

  function write(chunk: string): void {
    let [consumedOffset, runEndOffset] = [0, 0];
    const consumeText = (endOffset: number): string => {
      const text = pendingText + chunk.slice(consumedOffset, endOffset);
      [pendingText, consumedOffset] = ["", endOffset];
      return text;
    };
    const flushRun = (): void => {
      if (openArray && runEndOffset > consumedOffset) parseRun(consumeText(runEndOffset), openArray);
    };
    const isWithinLimits = scanner.scan(chunk, (delimiter, offset, depth) => {
      isRootObject ??= delimiter === "{";
      if (depth !== ARRAY_DEPTH || !isRootObject) return;
      if (delimiter === ",") runEndOffset = offset + 1;
      else {
        flushRun();
        openArray = delimiter === "[" ? [] : undefined;
        if (openArray) residualParts.push(consumeText(offset + 1));
      }
    });
    if (!isWithinLimits) return;
    flushRun();
    pendingText += chunk.slice(consumedOffset);
  }

  function formatResidualJson(formatPlaceholder: (placeholder: ParsedItemsPlaceholder) => string): string {
    return (
      residualParts.map((part) => (typeof part === "string" ? part : formatPlaceholder(part))).join("") + pendingText
    );
  }

  function restoreArray(residualItems: unknown[]): unknown[] {
    if (residualItems.length === 0) return residualItems;
    const mappedItems = residualItems.length > 1 ? (mappedArrays[residualItems[0] as number] as unknown[]) : [];
    mappedItems.push(mapItem(residualItems.at(-1), mappedItems.length));
    return mappedItems;
  }

  function end(): unknown {
    scanner.assertWithinLimits();
    const root = tryParseJson(formatResidualJson(formatAsIndex));
    if (root === undefined) return parseJson(formatResidualJson(formatAsPadding));
    if (!isObject(root)) return root;
    for (const key of Object.keys(root)) if (Array.isArray(root[key])) root[key] = restoreArray(root[key]);
    return root;
  }

  return { write, end };
}

function formatAsIndex({ arrayIndex }: ParsedItemsPlaceholder): string {
  return arrayIndex === undefined ? "" : `${arrayIndex},`;
}

/** One item and a comma, which ends at the same line and column as the run did. */
function formatAsPadding({ lineBreakCount, lastLineLength }: ParsedItemsPlaceholder): string {
  if (lineBreakCount === 0) return "0,".padStart(lastLineLength);
  return `0${"\n".repeat(lineBreakCount)}${",".padStart(lastLineLength)}`;
}
