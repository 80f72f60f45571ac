import { scheduleNextCheck } from "../../../mirror/domain/due-time.ts";
import { applyCheck } from "../../../mirror/domain/status.ts";
import { HOUR } from "../../../schemas/rules/limits.ts";
import { createProblem, problemKinds } from "../../../schemas/rules/problems.ts";

export const START_TIME = Date.parse("2027-01-04T10:00:00Z");
export const HOST = "cars.example";
export const WITHDRAWN_CHECK = { kind: "withdrawn" };

/** The check of one server, which passes unless `code` names a problem. Other options are declared fields. */
export function buildServerCheck({ code = undefined, ...declaredFields } = {}) {
  return {
    declared: {
      url: `https://${HOST}/mcp`,
      binding: "mcp",
      profiles: ["consent-link"],
      countries: ["SK"],
      categories: ["vehicle"],
      languages: ["sk"],
      ...declaredFields,
    },
    status: code ? problemKinds[code].effect : "active",
    problems: code ? [createProblem(code, { message: "text from the holder" })] : [],
    warnings: [],
  };
}

/** The check of a host with a valid descriptor. By default it has one server, built from the other options. */
export function buildCheck({ name = "Cars", servers = undefined, ...serverOptions } = {}) {
  const serverChecks = servers ?? [buildServerCheck(serverOptions)];
  const descriptor = {
    operator: { name, contact: `info@${HOST}` },
    servers: serverChecks.map(({ declared }) => declared),
    registry: { listing: "requested" },
  };
  return { kind: "checked", descriptor, warnings: [], servers: serverChecks };
}

export function buildUnusableCheck(code) {
  return { kind: "unusable", status: problemKinds[code].effect, problems: [createProblem(code)] };
}

/** Returns the record after `check`, with its next due time and without a verdict update. */
export function recordCheck(record, check, now, { intervalMs = 6 * HOUR, jitter = 0, hasCapacity = true } = {}) {
  const previous = record ?? { host: HOST, dueAt: now };
  const checked = applyCheck(previous, check, { now, slow: false, hasCapacityFor: () => hasCapacity });
  return scheduleNextCheck(previous, checked, { now, intervalMs, jitter });
}
