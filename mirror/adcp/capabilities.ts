import { hash } from "node:crypto";
import { HOUR, limits, SECOND } from "../../schemas/rules/limits.ts";
import { EVENT_TYPES } from "../domain/adcp/outbox-entry.ts";
import { ADCP_MAJOR_VERSION, BRAND_PATH, SUPPORTED_ADCP_VERSIONS } from "./protocol.ts";
import { type DestinationOffering, getSupportedSections, SUPPORTED_DECLARATIONS } from "./rules/supported-features.ts";

/** Changes within this time after a webhook are merged into one further webhook. */
export const COALESCENCE_WINDOW_MS = SECOND;

/** The capability document depends on the supported features and on the snapshot's `changeSequence`. */
export interface Capabilities {
  featureDigest: string;
  getVersion(changeSequence: number): string;
  getDocument(changeSequence: number): object;
}

export function createCapabilities(publicUrl: string, offerings: DestinationOffering[]): Capabilities {
  // Instances that share a store must agree on the version even if their publicUrl differs.
  const features = [SUPPORTED_DECLARATIONS, buildDocument("", offerings, "", 0)];
  const featureDigest = hash("sha256", JSON.stringify(features)).slice(0, 12);
  const getVersion = (changeSequence: number): string => `${changeSequence}-${featureDigest}`;
  return {
    featureDigest,
    getVersion,
    getDocument: (changeSequence) => buildDocument(publicUrl, offerings, getVersion(changeSequence), changeSequence),
  };
}

function buildDocument(publicUrl: string, offerings: DestinationOffering[], version: string, sequence: number): object {
  const reportingFields = {
    max_reporting_destinations: 64,
    reporting_destination_offerings: offerings,
    suspension_interval_seconds: limits.s3RequestTimeoutMs / SECOND,
  };
  const identity = {
    // AdCP allows only an HTTPS URL here.
    ...(publicUrl.startsWith("https:") && { brand_json_url: `${publicUrl}${BRAND_PATH}` }),
    key_origins: { request_signing: publicUrl, webhook_signing: publicUrl },
  };
  return {
    adcp: {
      major_versions: [ADCP_MAJOR_VERSION],
      supported_versions: SUPPORTED_ADCP_VERSIONS,
      idempotency: { supported: true, replay_ttl_seconds: limits.idempotencyTtlMs / SECOND },
      principal: {
        supported: true,
        sync_task: "sync_principal",
        read_task: "get_principal",
        supported_sections: getSupportedSections(offerings),
        caller_event_types: EVENT_TYPES,
        optimistic_concurrency: true,
        ...(offerings.length > 0 && reportingFields),
      },
      capability_changes: {
        capabilities_version: version,
        cache_ttl_seconds: HOUR / SECOND,
        notifications: {
          supported: true,
          registration_task: "sync_principal",
          event_types: ["capabilities.changed"],
          coalescence_window_seconds: COALESCENCE_WINDOW_MS / SECOND,
        },
      },
    },
    // The list must not be empty and has no value for a registry; get_brand_identity implements "brand".
    supported_protocols: ["brand"],
    experimental_features: SUPPORTED_DECLARATIONS.experimental_features,
    request_signing: {
      supported: true,
      covers_content_digest: "required",
      required_for: [],
      supported_for: ["sync_principal", "get_principal", "sync_agent_notification_configs"],
    },
    webhook_signing: {
      supported: true,
      profile: "adcp/webhook-signing/v1",
      algorithms: SUPPORTED_DECLARATIONS.webhook_signing_algorithms,
      legacy_hmac_fallback: false,
      delivery_retry_horizon_seconds: limits.webhookRetryWindowMs / SECOND,
    },
    identity,
    extensions_supported: ["isto"],
    ext: { isto: { sequence, registry_url: `${publicUrl}/registry.json` } },
  };
}
