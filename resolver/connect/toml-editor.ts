import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, stringify, TomlError } from "smol-toml";
import { IstoError } from "../../schemas/rules/errors.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import type { AgentApp } from "./apps.ts";
import { type ConfigEditor, detectLineEnding, SERVER_NAME } from "./config-editor.ts";

/** TOML serializers drop comments, so the entry's tables are replaced as text and the result is verified by parsing. */
export function createTomlEditor({ serversKey }: AgentApp): ConfigEditor {
  const tableName = `${serversKey}.${SERVER_NAME}`;
  const headerPattern = new RegExp(`^[ \\t]*\\[\\s*${serversKey}\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);

  /** Splits a document into the entry and everything else. */
  function splitDocument(text: string): { entry: unknown; rest: object } {
    const { [serversKey]: servers, ...otherKeys } = parseDocument(text);
    const { [SERVER_NAME]: entry, ...otherServers } = isObject(servers) ? servers : {};
    return structuredClone({ entry, rest: { otherKeys, otherServers } });
  }

  function removeEntryTables(text: string): string {
    const sections = text.split(/^(?=[ \t]*\[)/m);
    // Comments after a table's last key describe the next table.
    const getTrailingComments = (section: string): string => /^(?:[ \t]*#.*\s*)+$(?![\s\S])/m.exec(section)?.[0] ?? "";
    return sections.map((section) => (headerPattern.test(section) ? getTrailingComments(section) : section)).join("");
  }

  function verifyEdit(text: string, edited: string, entry: object | undefined): string {
    const expected = { entry: structuredClone(entry), rest: splitDocument(text).rest };
    try {
      if (isDeepStrictEqual(splitDocument(edited), expected)) return edited;
    } catch {
      // Appending a table to an inline `mcp_servers` table is a syntax error, which is reported below.
    }
    throw new IstoError("input", `${tableName} can be edited only as a [${tableName}] table, not as an inline table`);
  }

  return {
    parse: parseDocument,
    setEntry(text, entry) {
      if (isDeepStrictEqual(splitDocument(text).entry, structuredClone(entry))) return text;
      const lineEnding = detectLineEnding(text);
      const rest = removeEntryTables(text).trimEnd();
      const tables = stringify({ [serversKey]: { [SERVER_NAME]: entry } }).replaceAll("\n", lineEnding);
      return verifyEdit(text, (rest && rest + lineEnding.repeat(2)) + tables, entry);
    },
    removeEntry: (text) => verifyEdit(text, removeEntryTables(text).replace(/(\r?\n)\s*$/, "$1"), undefined),
  };
}

function parseDocument(text: string): Record<string, unknown> {
  try {
    return parseToml(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The error's own message quotes the file, which may contain API keys.
    throw new IstoError("input", `not valid TOML at line ${error.line}, column ${error.column}`);
  }
}
