import { randomUUID } from "node:crypto";
import { isUsableCode, LOCAL_CODE_PREFIX } from "./intents/code-index.ts";
import { computeDigest } from "./intents/deduplication.ts";
import { formatRecordId, parseRecordId } from "./intents/intent-tables.ts";
import type { IntentRecord } from "./intents/record.ts";

export type AnonymousScopes = ReturnType<typeof createAnonymousScopes>;

/**
 * A scope is a generated `person` that owns the records of one call without `person`. A later call can find the scope
 * only by a handle that the first call returned: an `intentCode`, a record id or a prompt id.
 */
export function createAnonymousScopes() {
  // Random, so that no host's `person` can equal a scope.
  const scopePrefix = `${randomUUID()} `;
  const scopesByCode = new Map<string, string>();
  const scopesByPromptId = new Map<string, string>();
  const recordsByPublicId = new Map<string, { person: string; id: string }>();
  const createScope = (): string => scopePrefix + randomUUID();

  /** A stored id is the digest of the wish, which anybody who guesses the wish can compute. */
  function issuePublicId(person: string, id: string): string {
    const { wishDigest, sequence } = parseRecordId(id);
    const publicId = formatRecordId(computeDigest([person, wishDigest]), sequence);
    recordsByPublicId.set(publicId, { person, id });
    return publicId;
  }

  return {
    createScope,
    isScope: (person: string | undefined): person is string => person?.startsWith(scopePrefix) ?? false,
    findByCode: (intentCode: string | undefined) =>
      intentCode === undefined ? undefined : scopesByCode.get(intentCode),
    findByPublicId: (publicId: string) => recordsByPublicId.get(publicId),
    /** Derived from `promptId` unless `bindPrompt` was called, so that an unanswered prompt leaves no entry. */
    getPromptScope: (promptId: string): string => scopesByPromptId.get(promptId) ?? `${scopePrefix}prompt ${promptId}`,
    bindPrompt: (promptId: string, scope: string): void => void scopesByPromptId.set(promptId, scope),

    /** Returns an `intentCode` that is unique among all scopes: `holderCode` if possible, and otherwise a random one. */
    reserveCode(scope: string, holderCode: string): string {
      const isAvailable = isUsableCode(holderCode) && !scopesByCode.has(holderCode);
      const intentCode = isAvailable ? holderCode : LOCAL_CODE_PREFIX + randomUUID();
      scopesByCode.set(intentCode, scope);
      return intentCode;
    },

    toPublicRecord<Stored extends IntentRecord>(scope: string, record: Stored): Stored {
      const replaces = record.replaces?.map((reference) => ({ ...reference, id: issuePublicId(scope, reference.id) }));
      return { ...record, id: issuePublicId(scope, record.id), ...(replaces && { replaces }) };
    },
  };
}
