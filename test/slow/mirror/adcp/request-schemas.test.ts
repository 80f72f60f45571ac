import fc from "fast-check";
import { expect, it } from "vitest";
import { validate as validateSync } from "../../../../mirror/adcp/schemas/generated/sync-principal-request.ts";
import { validate as validateSubscribers } from "../../../../mirror/adcp/schemas/generated/sync-subscribers-request.ts";
import {
  getOfficialSchemaErrors,
  officialSchemas,
  readOfficialSchemas,
} from "../../../support/mirror/adcp/official-schemas.ts";
import { mutateRequest, sampleRequest } from "../../../support/mirror/adcp/request-arbitraries.ts";
import { describeWith } from "../../../support/prerequisites.ts";

describeWith({ officialSchemas }, "request validation", () => {
  const { configuration, ...envelope } = sampleRequest;

  it.each([
    ["sync-principal", validateSync, sampleRequest],
    [
      "sync-agent-notification-configs",
      validateSubscribers,
      { ...envelope, notification_configs: configuration.notification_configs },
    ],
  ])("agrees with AdCP's schema on random %s requests", async (task, validate, sample) => {
    const validityCounts = { true: 0, false: 0 };
    const isConsistent = async (request) => {
      const valid = (await getOfficialSchemaErrors(`protocol/${task}-request.json`, request)).length === 0;
      validityCounts[valid]++;
      return validate(request) === valid;
    };
    await fc.assert(fc.asyncProperty(mutateRequest(sample, readOfficialSchemas()), isConsistent), { numRuns: 10_000 });
    expect(Math.min(validityCounts.true, validityCounts.false)).toBeGreaterThan(1000);
  });
});
