import { IstoError } from "../../../schemas/rules/errors.ts";
import type { RegistryServerConfig } from "../../config.ts";
import { getAgentUrl, WEBHOOK_PATH } from "../protocol.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";

export const SUBSCRIBED_EVENT_TYPE = "capabilities.changed";

/** A mirror's subscription to its upstream. Both URLs are canonical. */
export interface SubscriptionConfig {
  upstreamAgentUrl: string;
  webhookUrl: string;
  /** Without a token, requests are signed. */
  token?: string;
  syncIntervalMs: number;
}

/** Undefined if no subscription is configured. */
export function parseSubscriptionConfig({
  mirror,
  publicUrl,
  adcp: options,
}: Pick<RegistryServerConfig, "mirror" | "publicUrl" | "adcp">): SubscriptionConfig | undefined {
  if (!options.upstreamToken && !options.upstreamSigned) {
    if (!options.upstreamAgent && !options.webhookUrl) return undefined;
    throw new IstoError("input", "--upstream-agent and --webhook-url require --upstream-token or --upstream-signed.");
  }
  if (!mirror) throw new IstoError("input", "--upstream-token and --upstream-signed require --upstream.");
  const upstreamBaseUrl = new URL(".", mirror.upstream.url).href.slice(0, -1);
  const upstreamAgentUrl = toCanonicalUrl(options.upstreamAgent?.trim() ?? getAgentUrl(upstreamBaseUrl));
  if (!upstreamAgentUrl) {
    throw new IstoError("input", "--upstream-agent must be a URL, such as https://registry.example/adcp/mcp.");
  }
  const webhookUrl = toCanonicalUrl(options.webhookUrl?.trim() ?? publicUrl + WEBHOOK_PATH);
  if (!webhookUrl?.startsWith("https:") || webhookUrl.includes("?")) {
    throw new IstoError(
      "input",
      "A subscription requires an HTTPS --public-url, or an HTTPS --webhook-url without a query.",
    );
  }
  return { upstreamAgentUrl, webhookUrl, token: options.upstreamToken, syncIntervalMs: mirror.syncIntervalMs };
}
