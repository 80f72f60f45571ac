import { randomBytes } from "node:crypto";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { decodeText } from "../../../schemas/rules/json.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import type { Subscriber } from "../../domain/adcp/principal-record.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";
import { type PrivateKey, signWebhook } from "../signatures/sign.ts";

export interface WebhookClientDependencies {
  agentUrl: string;
  httpClient: HttpClient;
  loadKey(): Promise<PrivateKey>;
  now(): number;
  shutdownSignal: AbortSignal;
}

export interface WebhookResult {
  isRetryable: boolean;
  /** Undefined for a 2xx response. */
  failure?: string;
}

export interface WebhookClient {
  isUrlAllowed(url: string): Promise<boolean>;
  /** Whether the endpoint echoes a random value. The cause of a failure could be used to map the registry's network. */
  sendChallenge(subscriber: Subscriber): Promise<boolean>;
  /** Rejects if there is no response. */
  sendWebhook(url: string, body: string, key: PrivateKey): Promise<WebhookResult>;
}

export function createWebhookClient(dependencies: WebhookClientDependencies): WebhookClient {
  const { agentUrl, httpClient, loadKey, now, shutdownSignal } = dependencies;

  async function postSigned(url: string, body: string, key: PrivateKey, stopAfterHeaders: boolean) {
    // The signed URL must equal the requested one, from which an empty "?" would be dropped.
    const { origin, pathname, search } = new URL(toCanonicalUrl(url) ?? url);
    const target = origin + pathname + search;
    const response = await httpClient.request(target, {
      method: "POST",
      headers: signWebhook({ url: target, body }, key, now()),
      body,
      maxBytes: limits.webhookReplyBytes,
      shouldStopReading: () => stopAfterHeaders,
      urlPolicy: "webhook",
      signal: shutdownSignal,
    });
    return { ...response, ok: response.status >= 200 && response.status < 300 };
  }

  return {
    isUrlAllowed: async (url) => !(await httpClient.isUrlBlocked(url, "webhook")),

    async sendChallenge({ subscriber_id, url, event_types }) {
      const key = await loadKey();
      const challenge = randomBytes(32).toString("base64url");
      const body = JSON.stringify({
        type: "webhook.challenge",
        scope: "agent",
        challenge,
        subscriber_id,
        seller_agent_url: agentUrl,
        delivery_auth: { mode: "rfc9421" },
        event_types: event_types.toSorted(),
      });
      try {
        const response = await postSigned(url, body, key, false);
        const reply = JSON.parse(decodeText(response.body));
        // An echo service, which returns the whole request, has not consented.
        return response.ok && (reply.challenge ?? reply.token) === challenge && reply.seller_agent_url === undefined;
      } catch {
        shutdownSignal.throwIfAborted();
        return false;
      }
    },

    async sendWebhook(url, body, key) {
      const { ok, status, headers } = await postSigned(url, body, key, true);
      if (ok) return { isRetryable: false };
      // AdCP: a 401 with a webhook_* signature error is terminal for this event; any other 401 is transient.
      const challenge = status === 401 ? String(headers["www-authenticate"]) : "";
      const signatureError = /\bSignature\b.*?\berror="(webhook_\w{1,64})"/i.exec(challenge)?.[1];
      if (signatureError) return { isRetryable: false, failure: `HTTP 401 ${signatureError}` };
      return { isRetryable: status !== 409, failure: `HTTP ${status}` };
    },
  };
}
