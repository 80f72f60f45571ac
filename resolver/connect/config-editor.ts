import { IstoError } from "../../schemas/rules/errors.ts";

/** The key of the proxy's entry among an app's MCP servers. */
export const SERVER_NAME = "isto";

/** Edits the `SERVER_NAME` entry in the text of a configuration file, and preserves all other text. */
export interface ConfigEditor {
  /** Throws an `input` error with the position if `text` is invalid. */
  parse(text: string): Record<string, unknown>;
  setEntry(text: string, entry: object): string;
  removeEntry(text: string): string;
}

/** The message has the position of `offset` but no excerpt, because the file may contain API keys. */
export function createPositionError(text: string, offset: number, description: string): IstoError {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return new IstoError("input", `${description} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`);
}

export function detectLineEnding(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}
