import { IstoError } from "../../../schemas/rules/errors.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import { findCaller } from "../../db/adcp/caller-repository.ts";
import type { Db } from "../../db/types.ts";
import type { Caller } from "../../domain/adcp/caller.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";

const OAUTH_SUBJECT = /^oauth:https?:\/\/[^\s#]+#\P{C}+$/u;

/** Resolves a command's argument: a caller name, an agent URL, or an OAuth subject, which need not be stored yet. */
export async function resolveCaller(db: Db, input: string): Promise<Caller> {
  const text = input.trim();
  const subject = toCanonicalUrl(text) ?? text;
  const caller = await findCaller(db, subject);
  if (caller) return caller;
  if (OAUTH_SUBJECT.test(subject)) return { subject, kind: "operator", state: "admitted" };
  throw new IstoError("input", `Unknown caller ${quoteText(text)}. Run isto admin callers to list them.`);
}
