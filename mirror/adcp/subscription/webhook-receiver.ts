import type { FastifyReply, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { limits } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import { consumeNonce } from "../../db/adcp/nonce-repository.ts";
import { defineStoredDocument } from "../../db/documents.ts";
import { parseJsonBody } from "../../http/fastify-app.ts";
import { identifySigner, type SignerDependencies, toHttpMessage } from "../identity/identify-signer.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";
import { WEBHOOK_PROFILE } from "../signatures/profiles.ts";
import { SignatureError } from "../signatures/signature-error.ts";
import { SUBSCRIBED_EVENT_TYPE, type SubscriptionConfig } from "./subscription-config.ts";

type Payload = Record<string, unknown>;

/** Stored, because the challenge may arrive at any instance. */
export const expectedChallenge = defineStoredDocument<{ subscriberId: string; until: number }>("awaited-challenge");

export interface WebhookReceiverDependencies extends SignerDependencies {
  subscription: SubscriptionConfig;
  logger: Logger;
  requestSync(): void;
}

/** The route handler for upstream's webhooks. A webhook only triggers a sync; its contents are not trusted. */
export function createWebhookReceiver(dependencies: WebhookReceiverDependencies) {
  const { subscription, db, logger, now, requestSync } = dependencies;
  const { upstreamAgentUrl, webhookUrl } = subscription;

  /** Any caller of upstream can cause a signed challenge to this URL, but none knows the expected subscriber ID. */
  async function isChallengeExpected(payload: Payload): Promise<boolean> {
    const { subscriber_id, seller_agent_url, event_types, delivery_auth } = payload;
    const expected = await expectedChallenge.read(db);
    if (!expected || expected.until <= now() || expected.subscriberId !== subscriber_id) return false;
    if (toCanonicalUrl(String(seller_agent_url)) !== upstreamAgentUrl) {
      logger.warn({ expected: upstreamAgentUrl }, "the challenge's seller_agent_url differs from --upstream-agent");
      return false;
    }
    return String(event_types) === SUBSCRIBED_EVENT_TYPE && isObject(delivery_auth) && delivery_auth.mode === "rfc9421";
  }

  /** Resolves to false for a retry, which has a new signature but the same idempotency_key. */
  function consumeEventKey({ idempotency_key }: Payload): Promise<boolean> {
    return consumeNonce(db, `event ${upstreamAgentUrl}`, String(idempotency_key), now() + limits.webhookRetryWindowMs);
  }

  return async (request: FastifyRequest, reply: FastifyReply): Promise<unknown> => {
    try {
      await identifySigner(dependencies, WEBHOOK_PROFILE, toHttpMessage(webhookUrl, request));
    } catch (error) {
      if (!(error instanceof SignatureError)) throw error;
      return reply.code(401).header("www-authenticate", error.challenge).send({ error: error.message });
    }
    const payload = parseJsonBody(request);
    if (!isObject(payload)) return reply.code(400).send({ error: "The webhook body must be a JSON object." });
    if (payload.type === "webhook.challenge") {
      if (await isChallengeExpected(payload)) return { challenge: payload.challenge };
      return reply.code(403).send({ error: "This mirror did not request that subscription." });
    }
    if (payload.notification_type === SUBSCRIBED_EVENT_TYPE && (await consumeEventKey(payload))) requestSync();
    return reply.code(204).send();
  };
}
