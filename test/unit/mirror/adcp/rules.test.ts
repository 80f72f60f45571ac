import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { computeFingerprint, getReplay } from "../../../../mirror/adcp/rules/idempotency.ts";
import { containsSecret, normalizeS3Location, normalizeSchemaName } from "../../../../mirror/adcp/rules/locations.ts";
import { planSync } from "../../../../mirror/adcp/rules/plan-sync.ts";
import { S3_OFFERING } from "../../../../mirror/adcp/rules/supported-features.ts";
import { appendEvent, applyAttempt } from "../../../../mirror/domain/adcp/outbox-entry.ts";
import { DAY } from "../../../../schemas/rules/limits.ts";
import { buildDestination } from "../../../support/mirror/adcp/configuration-builders.ts";

describe("destination generations", () => {
  let idCount = 0;
  const syncDestinations = (current, ...reporting_destinations) =>
    planSync(
      { sections: { reporting_destinations } },
      { current, offerings: [S3_OFFERING], now: 0, generateId: () => ++idCount },
    ).configuration;
  const initialState = syncDestinations(undefined, buildDestination({ accepted_formats: ["csv", "jsonl"] }));
  const provenState = { ...initialState, destinations: [{ ...initialState.destinations[0], setup: "proven" }] };
  const [{ ref, configuration }] = initialState.destinations;

  it.each([
    { active: false },
    { operator_id: "north" },
    { location: "S3://Reports//isto" },
    { accepted_formats: ["jsonl", "csv"] },
  ])("replacement: %j keeps the reference and the proof", (change) => {
    expect(syncDestinations(provenState, { ...configuration, ...change }).destinations).toMatchObject([
      { ref, setup: "proven" },
    ]);
  });

  it.each([
    { location: "s3://reports/Isto/" },
    { provider: { domain: "other.example" } },
    { accepted_formats: ["csv"] },
    { accepted_verification_profiles: ["manifest_checksums", "canonical_digest"] },
  ])("replacement: %j requires a new proof", (change) => {
    expect(syncDestinations(provenState, { ...configuration, ...change }).destinations).toMatchObject([
      { priorRefs: [ref], setup: "unproven" },
    ]);
  });

  it("suspension_and_revocation: a retired ID starts a new generation, and its history is retained", () => {
    const reregisteredState = syncDestinations(syncDestinations(provenState), configuration);
    expect(reregisteredState.destinations).toMatchObject([{ priorRefs: [], setup: "unproven" }]);
    expect(syncDestinations(reregisteredState).retired).toMatchObject([
      { destination_id: "archive", destination_refs: [reregisteredState.destinations[0].ref, ref] },
    ]);
  });

  it("limits the history to the maximum of the response schema", () => {
    let state = initialState;
    for (let index = 0; index < 70; index++) {
      state = syncDestinations(
        state,
        buildDestination({ location: `s3://reports/${index}` }),
        buildDestination({ destination_id: `d${index}` }),
      );
    }
    expect([state.destinations[0].priorRefs.length, state.retired.length]).toEqual([32, 64]);
  });
});

describe("locations", () => {
  it.each([
    ["s3://reports", "s3://reports/"],
    ["S3://REPORTS:443//Team//a=b", "s3://reports/Team/a=b/"],
  ])("normalization: %s is %s", (input, canonical) => expect(normalizeS3Location(input)).toBe(canonical));

  it.each([
    "reports/isto",
    "https://reports/",
    "s3://ab/",
    "s3://a_b/",
    "s3://reports/../other",
    "s3://reports/a\\b",
    `s3://reports/${"a".repeat(900)}`,
  ])("normalization: rejects %.30s", (input) => {
    expect(() => normalizeS3Location(input)).toThrow(/^An S3 location /);
  });

  it("normalization: is idempotent, and a URL parser does not change the result", () => {
    const path = fc.array(fc.constantFrom("/", ".", "..", "\\", "a", "B", ";", "+")).map((parts) => parts.join(""));
    fc.assert(
      fc.property(path, (rest) => {
        fc.pre(!/\\|(^|\/)\.\.?(\/|$)/.test(rest));
        const canonical = normalizeS3Location(`s3://reports/${rest}`);
        expect(normalizeS3Location(canonical)).toBe(canonical);
        expect(new URL(canonical.replace("s3", "https")).href).toBe(canonical.replace("s3", "https"));
      }),
    );
  });

  it.each([
    ["s3://key:pass/word@reports/", true],
    ["s3://reports/key:secret@host/", true],
    [`s3://reports/AKIA${"A".repeat(16)}/`, true],
    ["s3://reports/a&X-Amz-Signature=0f", true],
    ["s3://reports/a;AccountKey=abc", true],
    ["s3://reports/team@north/date=2027-01-04T10:00/", false],
    ["s3://secret-santa/tokens/design=new/", false],
    ["abfss://container@account.example/path", false],
  ])("secret_rejection: %s: %s", (location, expected) => expect(containsSecret(location)).toBe(expected));
});

describe("idempotency", () => {
  it("excludes from the fingerprint only the fields that may differ in a retry", () => {
    const buildRequest = (credentials, fields) => ({
      a: 1,
      push_notification_config: { authentication: { credentials } },
      ...fields,
    });
    const fingerprint = computeFingerprint("task", buildRequest("old", { idempotency_key: "1" }));
    expect(computeFingerprint("task", buildRequest("new", { context: {}, governance_context: "x" }))).toBe(fingerprint);
    expect(computeFingerprint("task", buildRequest("old", { dry_run: false }))).not.toBe(fingerprint);
    expect(computeFingerprint("other", buildRequest("old"))).not.toBe(fingerprint);
  });

  it("replays for 24 hours, then rejects the key", () => {
    const record = { fingerprint: "f", reply: '{"a":1}', createdAt: 0 };
    expect(getReplay(record, "f", DAY)).toEqual({ a: 1, replayed: true });
    expect(() => getReplay(record, "f", DAY + 1)).toThrow(
      expect.objectContaining({ error: expect.objectContaining({ code: "IDEMPOTENCY_EXPIRED" }) }),
    );
  });
});

it("retries a webhook with exponential backoff for 24 hours, then drops it", () => {
  let entry = appendEvent(undefined, { subject: "a", payload: { fired_at: new Date(0).toISOString() } }, 0);
  const times = [];
  for (; entry; entry = applyAttempt(entry, true, entry.dueAt)) times.push(entry.dueAt);
  expect(times.slice(0, 4)).toEqual([0, 1000, 3000, 7000]);
  expect(times.filter((time) => time >= DAY)).toHaveLength(1);
});

describe("warehouse locations", () => {
  it("normalization: folds a schema name to lowercase", () => expect(normalizeSchemaName("Team_1")).toBe("team_1"));

  it.each(["project.dataset", "pg_catalog", "information_schema", "1st", "a;b", "a".repeat(64)])(
    "rejects %s",
    (input) => {
      expect(() => normalizeSchemaName(input)).toThrow(/^A postgresql location /);
    },
  );
});
