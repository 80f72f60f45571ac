import type { Declarations } from "../../domain/adcp/principal-record.ts";

// The capability document and the validation of a sync both read these values.

export const FILE_FORMATS = ["jsonl", "csv", "parquet"] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

export interface DestinationOffering {
  pattern: string;
  transports: readonly string[];
  formats?: readonly string[];
  verification_profiles: readonly string[];
}

export const S3_OFFERING: DestinationOffering = {
  pattern: "file_transfer",
  transports: ["s3"],
  formats: FILE_FORMATS,
  verification_profiles: ["manifest_checksums"],
};

export const WAREHOUSE_OFFERING: DestinationOffering = {
  pattern: "warehouse_materialization",
  transports: ["postgresql"],
  verification_profiles: ["native_commit", "canonical_digest"],
};

export const SUPPORTED_DECLARATIONS: Required<Declarations> = {
  async_adcp_versions: ["3.2"],
  webhook_signing_algorithms: ["ed25519"],
  experimental_features: ["protocol.principal"],
};

/** `reporting_destinations` is supported only if the operator has configured S3 or a warehouse. */
export function getSupportedSections(offerings: DestinationOffering[]): string[] {
  return ["notification_configs", ...(offerings.length > 0 ? ["reporting_destinations"] : []), "declarations"];
}
