import type { HostFinding, LogFinding } from "../../discovery/evidence/evidence-schema.ts";
import type { VerifiedEvidence, VerifiedFinding } from "../../discovery/evidence/verify-evidence.ts";
import type { Statement } from "../../discovery/evidence/verify-statements.ts";
import { parseRemovalClass } from "../../discovery/log/removal-object.ts";
import { readEntry } from "../../discovery/registry/read-entry.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";

/** A line, or a block that is indented under the previous line. */
type LineTree = (string | LineTree)[];

/** Separates what upstream has signed from what only the mirror attests. */
export function formatEvidence(evidence: VerifiedEvidence): string {
  const { host, mirror, mirrorKey, upstream, exportedAt, currentVerdict, findings, logFindings } = evidence;
  return formatLineTree([
    `Verified: the evidence about ${host} is signed by ${mirrorKey}`,
    [
      `Mirror: ${mirror}`,
      `Upstream: ${upstream}`,
      `Exported at ${exportedAt}, with the verdict: ${currentVerdict ?? "none"}`,
    ],
    ...(findings.length === 0 ? ["", `There is no finding about ${host} itself.`] : []),
    ...findings.flatMap(describeHostFinding),
    ...logFindings.flatMap(describeLogFinding),
  ]).join("\n");
}

/** Every line passes through here, so no third party's text can add a line or a terminal escape. */
function formatLineTree(tree: LineTree): string[] {
  return tree.flatMap((item) =>
    typeof item === "string"
      ? sanitizeText(item, limits.descriptorBytes)
      : formatLineTree(item).map((line) => `  ${line}`),
  );
}

function describeHostFinding({ finding, statements }: VerifiedFinding<HostFinding>): LineTree {
  const { verdict, since, recordedAt, reason, differences, observation } = finding;
  const attestations = [
    `Its check at ${observation.checkedAt} disagreed with upstream's list, as it had since ${since}:`,
    differences.map(
      ({ field, upstream, observed }) => `${field}: listed as ${formatJson(upstream)}, found ${formatJson(observed)}`,
    ),
    ...observation.problems.map(({ code, message }) => `The check reported ${code}: ${message}`),
    ...(reason ? [`Possible cause: ${reason}`] : []),
  ];
  return ["", `Finding: ${verdict}, recorded at ${recordedAt}`, describeSources(statements, attestations)];
}

function describeLogFinding({ finding, statements }: VerifiedFinding<LogFinding>): LineTree {
  const title = `Finding about upstream's log: ${finding.kind}, recorded at ${finding.recordedAt}`;
  return ["", title, describeSources(statements, [finding.description])];
}

function describeSources(statements: VerifiedFinding<unknown>["statements"], attestations: LineTree): LineTree {
  const untrustedKeys = new Set(statements.filter(({ isKeyTrusted }) => !isKeyTrusted).map(({ key }) => key));
  const keyAttestations = [...untrustedKeys].map(
    (key) => `Upstream's key is ${key} (add --key with upstream's key to confirm this).`,
  );
  return [
    "Signed by upstream:",
    statements.length > 0
      ? statements.flatMap(describeStatement)
      : ["Nothing. The mirror has no signed statement for this finding."],
    "Attested only by the mirror:",
    [...attestations, ...keyAttestations],
  ];
}

function describeStatement(statement: Statement): LineTree {
  switch (statement.kind) {
    case "checkpoint": {
      const { origin, size, rootHash } = statement.note;
      return [`A checkpoint of ${origin}: size ${size}, root hash ${Buffer.from(rootHash).toString("base64")}`];
    }
    case "fork":
      return [`Proven: no append-only log has both the checkpoints of sizes ${statement.sizes.join(" and ")}.`];
    case "list": {
      const { issuedAt, sha256, content } = statement;
      const title = `A list issued at ${issuedAt}, with SHA-256 ${sha256}`;
      if (!content) return [title, ["The list itself is not in this file."]];
      return [
        title,
        [
          `Digest: ${content.digest}`,
          ...(content.entry ? describeEntry(content.entry) : ["It has no entry for this host."]),
        ],
      ];
    }
    case "leaf": {
      const { index, treeSize, leaf } = statement;
      return [`Leaf ${index} of its log of size ${treeSize}: ${leaf.type} at ${leaf.time}`, describeObject(statement)];
    }
  }
}

function describeObject({ leaf, object }: Extract<Statement, { kind: "leaf" }>): LineTree {
  if (leaf.type === "snapshot") return [`Digest: ${leaf.object}`];
  if (object === undefined) return [];
  if (leaf.type === "removed") return [`Removal class: ${parseRemovalClass(object) ?? "unknown"}`];
  const entry = readEntry(tryParseJson(object))?.entry;
  return entry ? describeEntry(entry) : [];
}

function describeEntry({ declared: { operator }, servers }: Entry): LineTree {
  return [
    `Operator: ${formatJson(operator.name)}, ${formatJson(operator.contact)}`,
    ...servers.flatMap(({ declared: { url, ...declared }, observed: { status, tools, serverName } }) => [
      `Server: ${formatJson(url)}, ${status}`,
      Object.entries({ ...declared, tools, serverName }).flatMap(([name, value]) =>
        value === undefined ? [] : `${name}: ${formatJson(value)}`,
      ),
    ]),
  ];
}

function formatJson(value: unknown): string {
  return JSON.stringify(value ?? null);
}
