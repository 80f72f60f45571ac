import type {
  DestinationGeneration,
  PrincipalConfiguration,
  PrincipalRecord,
} from "../../domain/adcp/principal-record.ts";
import { getProofObjectName } from "./destinations.ts";
import { type DestinationOffering, S3_OFFERING } from "./supported-features.ts";
import { createAdcpError } from "./task-error.ts";

type FeedGrant = PrincipalRecord["feed"];

/** AdCP's principal state: every supported section, including empty ones, and no other. */
export function buildPrincipalState(
  { subscribers, destinations, retired, declarations }: PrincipalConfiguration,
  feed: FeedGrant,
  offerings: DestinationOffering[],
): object {
  const reportingFields = {
    reporting_destinations: destinations.map((generation) => buildDestinationState(generation, feed)),
    retired_destinations: retired,
  };
  return { notification_configs: subscribers, ...(offerings.length > 0 && reportingFields), declarations };
}

function buildDestinationState(generation: DestinationGeneration, feed: FeedGrant): object {
  const { ref, priorRefs, configuration } = generation;
  return {
    destination_id: configuration.destination_id,
    destination_ref: ref,
    ...(priorRefs.length > 0 && { prior_destination_refs: priorRefs }),
    ...(configuration.active ? buildSetupState(generation, feed) : { state: "inactive" }),
    configuration,
  };
}

function buildSetupState(generation: DestinationGeneration, feed: FeedGrant): object {
  switch (generation.setup) {
    // no_cross_principal_oracle: a missing location, another principal's location and a missing proof look the same.
    case "unproven":
      return { state: "action_required", setup: { action: "prove_control" }, issues: buildProofIssues(generation) };
    case "unprobed":
      return { state: "validating" };
    case "unwritable": {
      const issues = buildLocationIssues("The registry was denied write access to this location.");
      return { state: "action_required", setup: { action: "grant_access" }, issues };
    }
    case "probeMismatch": {
      const message = "The probe object was altered after it was written. Retire this destination and add it again.";
      return { state: "rejected", issues: buildLocationIssues(message) };
    }
    // AdCP defines "ready" by the proof alone, so a missing grant is reported as an issue.
    case "proven": {
      const message = "Nothing is delivered until the registry's operator grants the feed (isto admin grant-feed).";
      return {
        state: "ready",
        ...(feed === "withheld" && { issues: [createAdcpError("PERMISSION_DENIED", message)] }),
      };
    }
  }
}

function buildProofIssues({ ref, configuration: { pattern, location } }: DestinationGeneration): object[] {
  if (pattern === S3_OFFERING.pattern) {
    const message = "Write proof_content to proof_object, and grant the registry read and write access to the prefix.";
    return buildLocationIssues(message, { proof_object: location + getProofObjectName(ref), proof_content: ref });
  }
  const message = "Run proof_statement as the schema's owner, and grant the registry's role USAGE and CREATE on it.";
  return buildLocationIssues(message, { proof_statement: `COMMENT ON SCHEMA "${location}" IS '${ref}'` });
}

function buildLocationIssues(message: string, details?: object): object[] {
  return [createAdcpError("VALIDATION_ERROR", message, { field: "location", details })];
}
