import { type IntentRecord, isOpen } from "../../resolver/intents/record.ts";
import type { SentIntentRecord } from "../../resolver/intents/types.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import type { Delivery, HolderLink, IntentView, MatchView } from "../api/types.ts";

const MAX_EXTRA_FIELD_COUNT = 8;

export interface ViewMapper {
  toIntentView(record: IntentRecord): IntentView;
  toDelivery(sent: SentIntentRecord): Delivery;
  /** The protocol defines no schema for a match, so common fields are recognized and other scalars are listed. */
  toMatchView(match: unknown): MatchView;
}

/** With `sandboxUrl`, links to `.example` hosts point to the sandbox's loopback copies of those pages. */
export function createViewMapper(sandboxUrl?: string): ViewMapper {
  function toLink(text = ""): HolderLink | undefined {
    const url = URL.parse(text);
    if (url?.protocol !== "https:" || url.username || url.password) return undefined;
    const { host, href, pathname, search } = url;
    const isSandboxHost = sandboxUrl !== undefined && host.endsWith(".example");
    return { host, href: isSandboxHost ? `${sandboxUrl}/${host}${pathname}${search}` : href };
  }

  function toIntentView(record: IntentRecord): IntentView {
    const { id, createdAt, query, wish, holder } = record;
    const view = { id, createdAt, query, wish, host: holder.host, leftOut: [] };
    if (record.state === "failed") {
      const { sent, code, reason: message, holderSays } = record;
      return { ...view, status: sent ? "rejected" : "not_sent", error: { code, message, holderSays } };
    }
    if (record.state !== "published") return { ...view, status: record.state };
    return {
      ...view,
      status: record.notFound ? "not_found" : record.status,
      intentCode: isOpen(record) ? record.intentCode : undefined,
      consentLink: toLink(record.consentUrl),
      leftOut: record.leftOut,
    };
  }

  return {
    toIntentView,
    toDelivery: (sent) => ({ intent: toIntentView(sent), isRepeat: sent.repeated }),

    toMatchView(match) {
      const fields = isObject(match) ? match : { title: match };
      const commonFields = {
        title: toText(fields.title),
        ...(typeof fields.price === "number" && { price: fields.price, currency: toText(fields.currency) }),
        location: toText(fields.location),
      };
      const omittedNames = [...Object.keys(commonFields), "url", "matchedAt"];
      const extraFields = Object.entries(fields).flatMap(([name, value]): MatchView["extraFields"] => {
        const text = toText(value);
        return text && !omittedNames.includes(name) ? [[name, text]] : [];
      });
      const link = toLink(toText(fields.url, Infinity));
      return { ...commonFields, link, extraFields: extraFields.slice(0, MAX_EXTRA_FIELD_COUNT) };
    },
  };
}

function toText(value: unknown, maxLength?: number): string | undefined {
  return typeof value === "string" || typeof value === "number" ? sanitizeText(String(value), maxLength) : undefined;
}
