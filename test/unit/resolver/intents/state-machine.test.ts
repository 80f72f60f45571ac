import { describe, expect, it } from "vitest";
import { createDraft } from "../../../../resolver/intents/deduplication.ts";
import {
  applyStatusReport,
  createTombstone,
  decideSend,
  expireAbandonedSend,
  SEND_LEASE_MS,
} from "../../../../resolver/intents/state-machine.ts";
import { DAY, HOUR } from "../../../../schemas/rules/limits.ts";

const NOW = Date.parse("2027-01-04T10:00:00Z");
const buildDraft = (host) =>
  createDraft(
    { host, operator: host, url: `https://${host}/mcp` },
    { country: "SK", category: "vehicle" },
    { statement: "kombi" },
  );
const draft = buildDraft("a.example");

function buildRecord(fields, ageMs = 0) {
  const time = new Date(NOW - ageMs).toISOString();
  return { ...draft, id: "digest-1", createdAt: time, statusCheckedAt: time, ...fields };
}
const buildTombstone = (record) => ({ ...createTombstone(record, NOW), state: "deleted" });
const ACTIVE = { state: "published", status: "active" };
const WITHDRAWN = { state: "published", status: "withdrawn" };
const UNKNOWN = { state: "unknown" };

describe("decideSend", () => {
  it.each([
    ["no attempt", [], { action: "send" }],
    ["an attempt in flight", [buildRecord({ state: "sending" })], { action: "join" }],
    ["an open wish", [buildRecord(ACTIVE, HOUR)], { action: "repeat", isStale: false }],
    ["an open wish with an old status", [buildRecord(ACTIVE, 30 * DAY)], { action: "repeat", isStale: true }],
    ["an open wish with a future status", [buildRecord(ACTIVE, -DAY)], { action: "repeat", isStale: true }],
    ["an unconfirmed withdrawal", [buildRecord({ ...ACTIVE, withdrawalPending: true })], { isStale: true }],
    [
      "a wish that is open at another holder",
      [buildRecord({ ...ACTIVE, ...buildDraft("b.example") })],
      { action: "send" },
    ],
    ["a withdrawn wish", [buildRecord(WITHDRAWN)], { action: "send" }],
    ["a failed attempt", [buildRecord({ state: "failed" })], { action: "send" }],
    ["an unknown attempt", [buildRecord(UNKNOWN, DAY - 1)], { action: "confirm-resend", isDeleted: false }],
    ["an unknown attempt that is 24 hours old", [buildRecord(UNKNOWN, DAY)], { action: "send" }],
    ["a failed resend", [buildRecord(UNKNOWN), buildRecord({ state: "failed" })], { action: "confirm-resend" }],
    ["a withdrawn resend", [buildRecord(UNKNOWN), buildRecord(WITHDRAWN)], { action: "send" }],
    [
      "a deleted open wish",
      [buildTombstone(buildRecord(ACTIVE, 30 * DAY))],
      { action: "confirm-resend", isDeleted: true },
    ],
    ["a deleted withdrawn wish", [buildTombstone(buildRecord(WITHDRAWN))], { action: "send" }],
  ])("after %s", (_, history, expected) => {
    expect(decideSend(history, draft, NOW)).toMatchObject(expected);
  });
});

it.each([
  [SEND_LEASE_MS, false, "sending"],
  [SEND_LEASE_MS + 1, false, "unknown"],
  [-DAY, false, "unknown"],
  [0, true, "unknown"],
])("expireAbandonedSend at the age of %i ms, with hasOwnerExited %s, returns %s", (ageMs, hasOwnerExited, state) => {
  expect(expireAbandonedSend(buildRecord({ state: "sending" }, ageMs), NOW, hasOwnerExited).state).toBe(state);
});

describe("applyStatusReport", () => {
  const report = { found: true, status: "active" };

  it("does not undo a withdrawal", () => {
    expect(applyStatusReport(buildRecord(WITHDRAWN), report, NOW).status).toBe("withdrawn");
  });

  it("reopens a wish that the holder finds again", () => {
    const notFound = applyStatusReport(buildRecord(ACTIVE), { found: false }, NOW);
    expect(notFound.notFound).toBe(true);
    expect(applyStatusReport(notFound, report, NOW)).toEqual(buildRecord(ACTIVE));
  });
});
