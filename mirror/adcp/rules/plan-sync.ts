import type { Principal } from "../../domain/adcp/caller.ts";
import type { PrincipalConfiguration } from "../../domain/adcp/principal-record.ts";
import type { Sections, SyncPrincipalRequest } from "../schemas/generated/sync-principal-request.ts";
import { negotiateDeclarations, requireVerifiableWebhooks } from "./declarations.ts";
import { parseDestinations, resolveGeneration, retireOmittedDestinations } from "./destinations.ts";
import { isEquivalentConfig } from "./is-equivalent-config.ts";
import { parseSubscribers } from "./subscribers.ts";
import { type DestinationOffering, getSupportedSections } from "./supported-features.ts";
import { AdcpTaskError } from "./task-error.ts";

/** compatibility: both tasks that change a configuration are reduced to this type. */
export interface ConfigurationChange
  extends Pick<SyncPrincipalRequest, "expected_configuration_version" | "expected_principal_kind"> {
  sections: Sections;
  /** The path of the subscribers in the request, for errors. */
  subscribersField: string;
}

export interface SyncPlan {
  action: "updated" | "unchanged" | "cleared";
  configuration: PrincipalConfiguration;
}

/** no_cross_principal_oracle: the only input besides the request. It has no data of another principal. */
interface SyncContext {
  kind: Principal["kind"];
  current: PrincipalConfiguration | undefined;
  offerings: DestinationOffering[];
  now: number;
  generateId(): string;
}

type StoredSections = Omit<PrincipalConfiguration, "version">;

const EMPTY_SECTIONS: StoredSections = {
  subscribers: [],
  destinations: [],
  retired: [],
  declarations: negotiateDeclarations({}),
};

/** atomic_sections: returns the complete configuration after `change`, or throws an `AdcpTaskError`. */
export function planSync(change: ConfigurationChange, context: SyncContext): SyncPlan {
  const { current, generateId } = context;
  requireExpectedKind(change, context);
  requireExpectedVersion(change, context);
  requireSupportedSections(change, context);
  const next = replaceSections(change, context);
  requireVerifiableWebhooks(next.declarations, next.subscribers);

  const action = getSyncAction(change.sections, current ?? EMPTY_SECTIONS, next);
  if (current && action === "unchanged") return { action, configuration: current };
  return { action, configuration: { ...next, version: `cfg_${generateId()}` } };
}

/** principal_kind_fence */
function requireExpectedKind({ expected_principal_kind: expected }: ConfigurationChange, { kind }: SyncContext): void {
  if (expected === undefined || expected === kind) return;
  throw new AdcpTaskError("CONFLICT", `expected_principal_kind is ${expected}, but the caller's kind is ${kind}.`, {
    field: "expected_principal_kind",
  });
}

/** optimistic_concurrency */
function requireExpectedVersion(change: ConfigurationChange, { current }: SyncContext): void {
  const expected = change.expected_configuration_version;
  if (expected === undefined || expected === current?.version) return;
  const message = "expected_configuration_version is not the current version. Read it with get_principal.";
  throw new AdcpTaskError("CONFLICT", message, { field: "expected_configuration_version" });
}

/** offering_boundary */
function requireSupportedSections({ sections }: ConfigurationChange, { offerings }: SyncContext): void {
  const unsupported = Object.keys(sections).find((name) => !getSupportedSections(offerings).includes(name));
  if (!unsupported) return;
  throw new AdcpTaskError("UNSUPPORTED_FEATURE", `This registry does not support ${unsupported}.`, {
    field: `configuration.${unsupported}`,
  });
}

/** A submitted section replaces the stored one; an omitted section is unchanged. */
function replaceSections({ sections, subscribersField }: ConfigurationChange, context: SyncContext): StoredSections {
  const previous = context.current ?? EMPTY_SECTIONS;
  const { notification_configs, reporting_destinations, declarations } = sections;
  const subscribers = notification_configs && parseSubscribers(notification_configs, subscribersField);
  const destinations = reporting_destinations && parseDestinations(reporting_destinations, context.offerings);
  const generations = destinations?.map((item) => resolveGeneration(item, previous.destinations, context.generateId));
  return {
    subscribers: subscribers ?? previous.subscribers,
    destinations: generations ?? previous.destinations,
    retired: destinations ? retireOmittedDestinations(previous, destinations, context.now) : previous.retired,
    declarations: declarations ? negotiateDeclarations(declarations) : previous.declarations,
  };
}

function getSyncAction(submitted: Sections, previous: StoredSections, next: StoredSections): SyncPlan["action"] {
  const getCallerInput = ({ subscribers, destinations, declarations }: StoredSections) => ({
    subscribers,
    destinations: destinations.map(({ configuration }) => configuration),
    declared: declarations.declared,
  });
  if (isEquivalentConfig(getCallerInput(previous), getCallerInput(next))) return "unchanged";
  const isEmpty = Object.values(submitted).every((section) => Array.isArray(section) && section.length === 0);
  return isEmpty ? "cleared" : "updated";
}
