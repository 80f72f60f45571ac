import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import {
  getDescriptorUrl,
  ISTO_META_KEY,
  PUBLISHER_META_KEY,
  REFERENCE_REGISTRY,
  REGISTRY_POINTER,
} from "../../schemas/rules/protocol.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import { completeDraft } from "./complete-draft.ts";
import { type DescriptorDraft, findDraftProblems, parseDraft } from "./draft.ts";
import { formatProblems } from "./format-problems.ts";

export async function runInitCommand({
  out,
  force,
  ...options
}: DescriptorDraft & { out: string; force?: true }): Promise<void> {
  // Checked before the first question. The `wx` flag enforces it at the write.
  if (!force && existsSync(out)) {
    throw new IstoError("input", `${quoteText(out)} exists. Name another file with --out, or replace it with --force.`);
  }
  if (!URL.canParse(options.terms))
    throw new IstoError("input", `--terms must be a URL; received ${quoteText(options.terms)}.`);
  const draft = await completeDraft(options);
  const result = parseDraft(draft);
  if (result.kind !== "valid") {
    throw new IstoError(
      "input",
      ["Nothing was written.", ...formatProblems("Problem", findDraftProblems(draft))].join("\n"),
    );
  }
  try {
    await mkdir(dirname(out), { recursive: true });
    await writeFile(out, `${JSON.stringify(result.descriptor, null, 2)}\n`, { flag: force ? "w" : "wx" });
  } catch (cause) {
    throw new IstoError("input", `${quoteText(out)} can't be written: ${getErrorMessage(cause)}.`, { cause });
  }
  console.log([`Wrote ${out}.`, ...formatProblems("Warning", result.warnings), formatNextSteps(draft)].join("\n"));
}

function formatNextSteps({ host, terms }: DescriptorDraft & { host: string }): string {
  const links = { descriptor: getDescriptorUrl(host), registry: REFERENCE_REGISTRY };
  const meta = { [PUBLISHER_META_KEY]: { [ISTO_META_KEY]: links } };
  return `
1. Serve it as application/json at ${getDescriptorUrl(host)}
   Publishing it accepts the terms at ${terms}

2. Add this line to your MCP server's instructions (§7.5):

${REGISTRY_POINTER}

3. If the server is in the MCP Registry, add this to its server.json (§8.2):

"_meta": ${JSON.stringify(meta, null, 2)}

4. Check it, and submit it:

isto check ${host}
isto submit ${host}`;
}
