import { readFile } from "node:fs/promises";
import { readRegistry } from "../../discovery/registry/read.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import { type HostList, type HostListPurpose, parseHostTable } from "./parse-host-table.ts";

/** Reads a registry file, or a text or CSV file with one host per line. */
export async function readHostList(file: string, purpose: HostListPurpose): Promise<HostList> {
  const bytes = await readFile(file).catch((cause) => {
    throw new IstoError("input", `Can't read ${file}: ${getErrorMessage(cause)}`, { cause });
  });
  const text = decodeText(bytes);
  // The multiline flag sends JSON that follows a comment to the JSON parser, which names the error.
  if (/^[ \t]*[{[]/m.test(text)) {
    const { entries, skipped } = readRegistry(bytes);
    return {
      hosts: entries.map(({ id }) => id),
      skipped: skipped > 0 ? [`${skipped} invalid entries or servers`] : [],
    };
  }
  const list = parseHostTable(text, purpose);
  if (list.hosts.length > 0) return list;
  throw new IstoError("input", [`${file} contains no host.`, list.skipped[0]].join(" ").trim());
}
