import { InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { createDurationOption } from "../registry/options.ts";
import { createTokenOption } from "./token-option.ts";

const ISSUER_URL = /^(https:\/\/[^\s?#@]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/][^\s?#@]*)?)$/;

/** The AdCP options of `isto serve`. */
export function createAdcpOptions(): Option[] {
  return [
    new Option("--oauth-issuer <url>", "accept AdCP callers' access tokens from this OAuth issuer").argParser(
      parseIssuer,
    ),
    new Option("--oauth-audience <aud>", "the required audience of those tokens; by default <public-url>/adcp/mcp"),
    createTokenOption("--upstream-token <token>", "subscribe to upstream's changes with this API key"),
    new Option("--upstream-signed", "subscribe with signed requests instead").conflicts("upstreamToken"),
    new Option("--upstream-agent <url>", "upstream's AdCP endpoint; by default adcp/mcp relative to --upstream"),
    new Option("--webhook-url <url>", "the public HTTPS URL of /adcp/webhook; by default under --public-url"),
    new Option("--s3-endpoint <url>", "the S3 service for callers' file destinations"),
    new Option("--s3-region <name>", "the S3 region; by default from an AWS endpoint's host name, or us-east-1"),
    new Option("--s3-access-key-id <id>", "the registry's S3 access key ID"),
    new Option("--s3-secret-access-key <secret>", "the S3 secret access key; prefer the environment variable"),
    new Option("--s3-session-token <token>", "the session token of temporary S3 credentials"),
    new Option("--warehouse-url <url>", "the PostgreSQL database for callers' warehouse destinations"),
    createDurationOption("--report-interval <duration>", "the minimum time between reports to one destination", "1h"),
  ] as Option[];
}

/** The URL is not normalized, because issuers are compared as strings (RFC 8414 §3.3). */
function parseIssuer(input: string): string {
  const url = input.trim();
  if (ISSUER_URL.test(url) && URL.canParse(url)) return url;
  throw new InvalidArgumentError("Expected an HTTPS URL without a query, equal to the iss claim of the tokens.");
}
