import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { AgentApp } from "./apps.ts";
import { type ConfigEditor, createPositionError, SERVER_NAME } from "./config-editor.ts";
import { findPropertyValue, removeProperty, removeTrailingCommas, setProperty } from "./jsonc-edit.ts";

export function createJsonEditor({ name, syntax, serversKey }: AgentApp): ConfigEditor {
  function findNodes(text: string): { root?: Node; servers?: Node; entry?: Node } {
    const errors: ParseError[] = [];
    const options = { allowTrailingComma: true, allowEmptyContent: true, disallowComments: syntax === "json" };
    const root = parseTree(text, errors, options);
    if (errors[0]) {
      const code = printParseErrorCode(errors[0].error);
      const description = code === "InvalidCommentToken" ? `${name} rejects the comment` : `not valid JSON (${code})`;
      throw createPositionError(text, errors[0].offset, description);
    }
    if (root && root.type !== "object") throw createPositionError(text, root.offset, "expected a JSON object");
    const servers = root && findPropertyValue(root, serversKey);
    if (servers && servers.type !== "object") {
      throw createPositionError(text, servers.offset, `"${serversKey}" is not a JSON object`);
    }
    return { root, servers, entry: servers && findPropertyValue(servers, SERVER_NAME) };
  }

  function setEntry(text: string, entry: object): string {
    const { root, servers, entry: previous } = findNodes(text);
    if (!root) return setEntry(/[^\r\n]$/.test(text) ? `${text}\n{}\n` : `${text}{}\n`, entry);
    if (!servers) return setEntry(setProperty(text, root, serversKey, {}), entry);
    const isUnchanged = previous && JSON.stringify(getNodeValue(previous)) === JSON.stringify(entry);
    const edited = isUnchanged ? text : setProperty(text, servers, SERVER_NAME, entry);
    return syntax === "jsonc" ? edited : removeTrailingCommas(edited);
  }

  function removeEntry(text: string): string {
    const { entry } = findNodes(text);
    // JSON allows duplicate keys.
    return entry ? removeEntry(removeProperty(text, entry)) : text;
  }

  function parse(text: string): Record<string, unknown> {
    const { root } = findNodes(text);
    return root ? getNodeValue(root) : {};
  }

  return { parse, setEntry, removeEntry };
}
