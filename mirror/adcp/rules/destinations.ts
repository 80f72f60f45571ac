import type {
  DestinationConfiguration,
  DestinationGeneration,
  RetiredDestination,
} from "../../domain/adcp/principal-record.ts";
import type { Destination } from "../schemas/generated/sync-principal-request.ts";
import { isEquivalentConfig } from "./is-equivalent-config.ts";
import { containsSecret, normalizeS3Location, normalizeSchemaName } from "./locations.ts";
import { requireUniqueIds } from "./parse-request.ts";
import { type DestinationOffering, S3_OFFERING } from "./supported-features.ts";
import { AdcpTaskError } from "./task-error.ts";

// The limits of AdCP's response schemas.
const MAX_REF_COUNT = 32;
const MAX_RETIRED_COUNT = 64;
const SECTION_FIELD = "configuration.reporting_destinations";

/** Validates the submitted destinations and converts them to their stored form. */
export function parseDestinations(
  submitted: Destination[],
  offerings: DestinationOffering[],
): DestinationConfiguration[] {
  requireUniqueIds(submitted, "destination_id", SECTION_FIELD);
  return submitted.map((destination, index) => {
    const field = `${SECTION_FIELD}[${index}]`;
    rejectSecrets(destination, field);
    requireOffering(destination, offerings, field);
    const normalizeLocation = destination.pattern === S3_OFFERING.pattern ? normalizeS3Location : normalizeSchemaName;
    return { ...destination, location: normalizeLocation(destination.location ?? "", `${field}.location`) };
  });
}

/** replacement: a changed location or delivery contract creates a new generation, which needs its own proof. */
export function resolveGeneration(
  configuration: DestinationConfiguration,
  generations: DestinationGeneration[],
  generateId: () => string,
): DestinationGeneration {
  const previous = generations.find((other) => other.configuration.destination_id === configuration.destination_id);
  const getContract = ({ active: _, operator_id: __, ...contract }: DestinationConfiguration) => contract;
  if (previous && isEquivalentConfig(getContract(previous.configuration), getContract(configuration))) {
    return { ...previous, configuration };
  }
  const priorRefs = previous ? listRefs(previous).slice(0, MAX_REF_COUNT) : [];
  return { ref: `dest_${generateId()}`, priorRefs, setup: "unproven", configuration };
}

/** suspension_and_revocation: an omitted ID is retired with all its generations. The result is newest first. */
export function retireOmittedDestinations(
  previous: { destinations: DestinationGeneration[]; retired: RetiredDestination[] },
  submitted: DestinationConfiguration[],
  now: number,
): RetiredDestination[] {
  const hasId = (id: string) => (item: { destination_id: string }) => item.destination_id === id;
  const omittedGenerations = previous.destinations.filter(
    ({ configuration }) => !submitted.some(hasId(configuration.destination_id)),
  );
  const newlyRetired = omittedGenerations.map((generation) => {
    const { destination_id } = generation.configuration;
    const olderRefs = previous.retired.find(hasId(destination_id))?.destination_refs ?? [];
    const destination_refs = [...listRefs(generation), ...olderRefs].slice(0, MAX_REF_COUNT);
    return { destination_id, destination_refs, revoked_at: new Date(now).toISOString() };
  });
  const retained = previous.retired.filter(({ destination_id }) => !newlyRetired.some(hasId(destination_id)));
  return [...newlyRetired, ...retained].slice(0, MAX_RETIRED_COUNT);
}

/** The S3 object with which a caller proves control of a prefix. The registry never writes an object of this name. */
export function getProofObjectName(ref: string): string {
  return `isto-proof-${ref}.txt`;
}

function listRefs({ ref, priorRefs }: DestinationGeneration): string[] {
  return [ref, ...priorRefs];
}

function rejectSecrets({ destination_id, operator_id, location, recipient }: Destination, field: string): void {
  const values = Object.entries({ destination_id, operator_id, location, "recipient.identity": recipient?.identity });
  const name = values.find(([, value]) => value && containsSecret(value))?.[0];
  if (!name) return;
  const message = `${name} appears to contain a credential. Remove it, and grant access in the provider's settings.`;
  throw new AdcpTaskError("INVALID_REQUEST", message, { field: `${field}.${name}` });
}

/** offering_boundary: each field must include at least one value that is offered for the destination's pattern. */
function requireOffering(destination: Destination, offerings: DestinationOffering[], field: string): void {
  const offering = offerings.find(({ pattern }) => pattern === destination.pattern);
  const offeredValues = {
    pattern: offerings.map(({ pattern }) => pattern),
    transport: offering?.transports,
    accepted_formats: offering?.formats,
    accepted_verification_profiles: offering?.verification_profiles,
  };
  for (const [name, offeredOptions] of Object.entries(offeredValues)) {
    // The schema restricts these values and destination_id to short identifiers, so they are safe to repeat.
    const requestedOptions = [destination[name as keyof typeof offeredValues] ?? []].flat();
    if (!offeredOptions || requestedOptions.some((value) => offeredOptions.includes(value))) continue;
    const message = `Destination "${destination.destination_id}" has the unsupported ${name} ${requestedOptions.join(", ")}. This registry offers ${offerings.map(formatOffering).join(" and ")}.`;
    throw new AdcpTaskError("UNSUPPORTED_FEATURE", message, { field: `${field}.${name}` });
  }
}

function formatOffering({ pattern, transports, formats = [], verification_profiles }: DestinationOffering): string {
  return `${pattern} over ${transports.join(", ")} (${[...formats, ...verification_profiles].join(", ")})`;
}
