export interface Subscriber {
  subscriber_id: string;
  url: string;
  event_types: string[];
  active?: boolean;
}

export interface DestinationConfiguration {
  pattern: string;
  destination_id: string;
  operator_id?: string;
  active: boolean;
  /** In canonical form. */
  location: string;
  accepted_formats?: string[];
  accepted_verification_profiles: string[];
}

/** The progress of a destination's verification. Only the registry changes it. */
export type SetupState = "unproven" | "unprobed" | "unwritable" | "probeMismatch" | "proven";

/** A destination's current generation. `ref` identifies one location and delivery contract, and owns the proof. */
export interface DestinationGeneration {
  ref: string;
  priorRefs: string[];
  setup: SetupState;
  configuration: DestinationConfiguration;
}

export interface RetiredDestination {
  destination_id: string;
  destination_refs: string[];
  revoked_at: string;
}

export type DeclarationAxis = "async_adcp_versions" | "webhook_signing_algorithms" | "experimental_features";
export type Declarations = Partial<Record<DeclarationAxis, string[]>>;

export interface NegotiatedDeclarations {
  declared: Declarations;
  accepted: Declarations;
  selected_async_adcp_version?: string;
  exclusions?: { axis: DeclarationAxis; value: string; reason: string }[];
}

/** The result of a principal's syncs. It contains no credential. */
export interface PrincipalConfiguration {
  /** version_coherence: changes with the caller's syncs, never with the registry's own state changes. */
  version: string;
  subscribers: Subscriber[];
  destinations: DestinationGeneration[];
  retired: RetiredDestination[];
  declarations: NegotiatedDeclarations;
}

/** Created by a subject's first sync, or by the operator's grant. */
export interface PrincipalRecord {
  subject: string;
  id: string;
  feed: "granted" | "withheld";
  configuration: PrincipalConfiguration | undefined;
}
