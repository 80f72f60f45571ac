import { IstoError } from "../../../schemas/rules/errors.ts";
import { isLoopbackUrl } from "../../../schemas/rules/hosts.ts";
import type { AdcpOptions } from "../../config.ts";
import { type DestinationOffering, S3_OFFERING, WAREHOUSE_OFFERING } from "../rules/supported-features.ts";
import type { S3Config } from "./s3-prefix-client.ts";

export interface ReportConfig {
  s3?: S3Config;
  warehouseUrl?: string;
  offerings: DestinationOffering[];
  /** The minimum time between two deliveries to one destination. */
  intervalMs: number;
}

/** No error message repeats a value, which may be a misplaced secret. */
export function parseReportConfig(options: AdcpOptions): ReportConfig {
  const s3 = parseS3Config(options);
  const warehouseUrl = options.warehouseUrl?.trim() || undefined;
  if (warehouseUrl && !/^postgres(ql)?:\/\//.test(warehouseUrl)) {
    throw new IstoError("input", "--warehouse-url must be a URL such as postgres://user:password@host/database.");
  }
  const offerings = [...(s3 ? [S3_OFFERING] : []), ...(warehouseUrl ? [WAREHOUSE_OFFERING] : [])];
  return { s3, warehouseUrl, offerings, intervalMs: options.reportInterval };
}

function parseS3Config(options: AdcpOptions): S3Config | undefined {
  const { s3Endpoint, s3AccessKeyId, s3SecretAccessKey, s3SessionToken, s3Region } = options;
  const values = [s3Endpoint, s3AccessKeyId, s3SecretAccessKey, s3SessionToken, s3Region];
  const [endpoint, accessKeyId, secretAccessKey, sessionToken, region] = values.map(
    (text) => text?.trim() || undefined,
  );
  if (!endpoint && !accessKeyId && !secretAccessKey && !sessionToken) return undefined;
  if (!endpoint || !accessKeyId || !secretAccessKey) {
    throw new IstoError("input", "S3 requires all of --s3-endpoint, --s3-access-key-id and --s3-secret-access-key.");
  }
  const url = URL.parse(endpoint.includes("://") ? endpoint : `https://${endpoint}`);
  const isSecure = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopbackUrl(url));
  if (!url || !isSecure || url.href !== `${url.origin}/`) {
    const example = "https://s3.eu-central-1.amazonaws.com";
    throw new IstoError("input", `--s3-endpoint must be an HTTPS origin without a bucket, such as ${example}.`);
  }
  return { endpoint: url.origin, region, accessKeyId, secretAccessKey, sessionToken };
}
