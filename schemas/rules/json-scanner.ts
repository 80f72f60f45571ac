import { IstoError } from "./errors.ts";
import { limits } from "./limits.ts";

/** `depth` is that of the container which the bracket or comma belongs to, and is 1 for the root. */
export type DelimiterListener = (delimiter: string, offset: number, depth: number) => void;

/** Finds the brackets and commas of a JSON text that arrives in chunks. It does not validate the text. */
export interface JsonScanner {
  /** Stops and returns false once the text has exceeded a limit. */
  scan(chunk: string, onDelimiter?: DelimiterListener): boolean;
  assertWithinLimits(): void;
}

// Comparing character codes is much faster than comparing one-character strings.
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

export function createJsonScanner(): JsonScanner {
  let [containerCount, commaCount, depth] = [0, 0, 0];
  /** The state at the start of the next chunk. `offset` is 1 after the backslash of an escape sequence. */
  let resumeState = { offset: 0, isInString: false };

  // A parsed `{}` takes twenty times its source size, so a text within the byte limit could still exhaust memory.
  const isWithinLimits = (): boolean => containerCount <= limits.jsonContainers && commaCount <= limits.jsonFields;

  function scan(chunk: string, onDelimiter?: DelimiterListener): boolean {
    if (!isWithinLimits()) return false;
    let { offset, isInString } = resumeState;
    for (; offset < chunk.length; offset++) {
      const code = chunk.charCodeAt(offset);
      if (code === QUOTE) isInString = !isInString;
      else if (isInString) offset += code === BACKSLASH ? 1 : 0;
      else if (code === COMMA) {
        commaCount++;
        if (!isWithinLimits()) return false;
        onDelimiter?.(",", offset, depth);
      } else if (code === OPEN_BRACKET || code === OPEN_BRACE) {
        containerCount++;
        if (!isWithinLimits()) return false;
        depth++;
        onDelimiter?.(chunk.charAt(offset), offset, depth);
      } else if (code === CLOSE_BRACKET || code === CLOSE_BRACE) {
        onDelimiter?.(chunk.charAt(offset), offset, depth);
        depth--;
      }
    }
    resumeState = { offset: offset - chunk.length, isInString };
    return true;
  }

  function assertWithinLimits(): void {
    if (isWithinLimits()) return;
    throw new IstoError(
      "input",
      `past the limit of ${limits.jsonContainers} objects and arrays, or ${limits.jsonFields} fields and items`,
    );
  }

  return { scan, assertWithinLimits };
}
