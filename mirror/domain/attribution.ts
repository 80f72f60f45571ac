import { sanitizeText } from "../../schemas/rules/text.ts";

const MAX_ATTRIBUTION_LENGTH = 500;

/** §10 */
export function formatAttribution(registryUrl: string): string {
  return `Isto Intents Registry, ${new URL(registryUrl).host}`;
}

/** §10: a mirror credits its upstream, and states that the observations are its own. */
export function formatMirrorAttribution(publicUrl: string, upstream: { url: string; attribution?: string }): string {
  const upstreamAttribution =
    sanitizeText(upstream.attribution ?? "", MAX_ATTRIBUTION_LENGTH) || formatAttribution(upstream.url);
  return `${upstreamAttribution}; re-checked by ${new URL(publicUrl).host}`;
}
