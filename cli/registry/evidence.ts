import { readFile, stat, writeFile } from "node:fs/promises";
import { MAX_EVIDENCE_BYTES, parseEvidenceFile } from "../../discovery/evidence/evidence-file.ts";
import { EVIDENCE_PATH } from "../../discovery/evidence/evidence-schema.ts";
import { assertUpstreamKeysMatch, verifyEvidence } from "../../discovery/evidence/verify-evidence.ts";
import { requireBody } from "../../discovery/registry/request-file.ts";
import { parseSource } from "../../discovery/registry/source.ts";
import { getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import { limits, MB } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { formatShellCommand } from "../../util/format-shell-command.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { requestFromRegistry } from "../holder/registry-request.ts";
import { formatEvidence } from "./format-evidence.ts";

export async function runEvidenceCommand(
  hostText: string,
  { registry, out, force }: { registry: string; out: string; force?: boolean },
): Promise<void> {
  const [host, source] = [parseHost(hostText), parseSource(registry)];
  const url = new URL(`.${EVIDENCE_PATH}/${host}`, source.url);
  const options = { maxBytes: MAX_EVIDENCE_BYTES, timeoutMs: limits.registryFetchTimeoutMs };
  const response = await requestFromRegistry(url, options);
  if (response.status === 404) {
    const body = tryParseJson(decodeText(response.body));
    if (isObject(body) && body.findingCount === 0)
      throw new IstoError("refused", `The mirror has no finding about ${host}.`);
    throw new IstoError("unavailable", `${url.origin} keeps no evidence. --registry must name a mirror.`);
  }

  const file = parseEvidenceFile(requireBody(response, "the evidence"));
  // Without a pin this only shows that the file is intact. Its reader decides which key to trust.
  const keys = source.keys.length > 0 ? source.keys : file.signatures.map(({ key }) => key);
  const evidence = await verifyEvidence(file, keys);
  if (evidence.host !== host) throw new IstoError("unavailable", "The mirror sent evidence about another host.");
  await writeFile(out, `${JSON.stringify(file, null, 2)}\n`, { flag: force ? "w" : "wx" }).catch((cause) => {
    const reason = getErrorCode(cause) === "EEXIST" ? "it exists. Pass --force to replace it" : getErrorMessage(cause);
    throw new IstoError("input", `Can't write ${out}: ${reason}.`, { cause });
  });
  console.log(
    `Saved ${out}. Findings about ${host}: ${evidence.findings.length}; about upstream's log: ${evidence.logFindings.length}.`,
  );
  console.log(`Keep the mirror's key with it. To verify it:\n  ${formatVerifyCommand(out, evidence.mirrorKey)}`);
}

export async function runVerifyCommand(
  path: string,
  { key: keys = [] }: { key?: string[] | undefined },
): Promise<void> {
  const file = parseEvidenceFile(await readEvidenceBytes(path));
  const evidence = await verifyEvidence(file, keys);
  assertUpstreamKeysMatch(file, evidence, keys);
  console.log(formatEvidence(evidence));
}

/** The mirror chooses its key's name, so a key with unusual characters is not printed. */
function formatVerifyCommand(path: string, key: string): string {
  return formatShellCommand(["isto", "verify", path, "--key", /^[\w.:/+=[\]-]+$/.test(key) ? key : "KEY"]);
}

async function readEvidenceBytes(path: string): Promise<Uint8Array> {
  try {
    if ((await stat(path)).size > MAX_EVIDENCE_BYTES) throw new Error(`larger than ${MAX_EVIDENCE_BYTES / MB} MB`);
    return await readFile(path);
  } catch (cause) {
    throw new IstoError("input", `Can't read ${path}: ${getErrorMessage(cause)}.`, { cause });
  }
}
