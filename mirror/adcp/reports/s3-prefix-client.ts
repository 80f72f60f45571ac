import { hash } from "node:crypto";
import { AwsV4Signer } from "aws4fetch";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { decodeText } from "../../../schemas/rules/json.ts";
import { KB, limits } from "../../../schemas/rules/limits.ts";
import { parseS3Location } from "../rules/locations.ts";

/** The operator's account. A caller chooses only the bucket and the prefix. */
export interface S3Config {
  endpoint: string;
  /** By default the signer derives it from the endpoint's host name. */
  region?: string;
  accessKeyId: string;
  secretAccessKey: string;
  /** Part of temporary credentials. */
  sessionToken?: string;
}

/** Denied access is a result; a transient failure rejects. */
export interface S3PrefixClient {
  getObject(name: string): Promise<Uint8Array | "denied">;
  putObject(name: string, body: Uint8Array, contentType: string): Promise<"written" | "denied">;
}

// S3 returns 403 for these errors in the operator's account too. They must not invalidate callers' proofs.
const ACCOUNT_ERROR_CODES = [
  "InvalidAccessKeyId",
  "SignatureDoesNotMatch",
  "RequestTimeTooSkewed",
  "ExpiredToken",
  "InvalidToken",
];

export function createS3PrefixClient(
  httpClient: HttpClient,
  { endpoint, ...credentials }: S3Config,
  location: string,
  signal: AbortSignal,
): S3PrefixClient {
  const { bucket, prefix } = parseS3Location(location);

  async function sendRequest(method: string, name: string, headers: Record<string, string>, body?: Uint8Array) {
    const url = `${endpoint}/${bucket}/${(prefix + name).split("/").map(encodeURIComponent).join("/")}`;
    const signedRequest = await new AwsV4Signer({
      ...credentials,
      service: "s3",
      method,
      url,
      headers: { ...headers, "x-amz-content-sha256": hash("sha256", body ?? "") },
    }).sign();
    const response = await httpClient.request(url, {
      method,
      headers: Object.fromEntries(signedRequest.headers),
      body,
      maxBytes: 16 * KB,
      timeoutMs: limits.s3RequestTimeoutMs,
      urlPolicy: "trusted",
      signal,
    });
    if (response.status === 200) return response.body;
    // Only the code is used, because the rest of the body may contain the operator's access key ID or token.
    const code = /<Code>(\w{1,64})<\/Code>/.exec(decodeText(response.body))?.[1] ?? "";
    if (isAccessDenied(response.status, code)) return "denied";
    throw new Error(`S3 ${method} returned HTTP ${response.status} ${code}`.trim());
  }

  return {
    getObject: (name) => sendRequest("GET", name, {}),
    putObject: async (name, body, contentType) =>
      (await sendRequest("PUT", name, { "content-type": contentType }, body)) === "denied" ? "denied" : "written",
  };
}

/** A missing bucket or object, missing permission, or a bucket in another region (301, or 400 in newer regions). */
function isAccessDenied(status: number, code: string): boolean {
  if (code === "IllegalLocationConstraintException") return true;
  return [301, 403, 404].includes(status) && !ACCOUNT_ERROR_CODES.includes(code);
}
