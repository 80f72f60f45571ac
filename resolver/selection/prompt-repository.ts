import { IstoError } from "../../schemas/rules/errors.ts";
import { DAY, limits } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import { ignoreInvalidRecord, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import type { FinalPromptState, Prompt, PromptOutcome, PromptState } from "./prompt.ts";

/** A prompt belongs to the `person` that created it. For anybody else, it does not exist. */
export interface PromptRepository {
  create(prompt: Prompt, person: string | undefined): Promise<void>;
  getState(id: string, person: string | undefined): Promise<PromptState | undefined>;
  /** Moves an open prompt to its final state. Among all processes, exactly one call resolves to true. */
  finalize(prompt: Prompt, person: string | undefined, outcome: PromptOutcome): Promise<boolean>;
  /** Replaces the outcome. Only for the caller whose `finalize` resolved to true. */
  updateOutcome(prompt: Prompt, person: string | undefined, outcome: PromptOutcome): Promise<void>;
  /** Expires overdue prompts and deletes old final states, at most once per prompt lifetime. Never rejects. */
  sweep(): Promise<void>;
  deleteByPerson(person: string | undefined): Promise<void>;
}

interface OpenRecord {
  person?: string;
  prompt: Prompt;
}

interface FinalRecord {
  person?: string;
  finalizedAt: number;
  finalState: FinalPromptState;
}

const FINAL_STATE_RETENTION_MS = DAY;

/** The collections are shared by all people, so that the sweep reaches the prompts of a person who never returns. */
export function openPromptRepository(store: Store, clock: () => number, closeSignal: AbortSignal): PromptRepository {
  const hasObject = (field: string) => (value: unknown) => isObject(value) && isObject(value[field]);
  const openPrompts = openRecords<OpenRecord>(store, { name: "prompts", version: 1, isValid: hasObject("prompt") });
  const finalStates = openRecords<FinalRecord>(store, {
    name: "prompt-outcomes",
    version: 1,
    isValid: hasObject("finalState"),
  });
  const expiryTimers = new Map<string, NodeJS.Timeout>();
  let sweptAt = Number.NEGATIVE_INFINITY;
  closeSignal.addEventListener("abort", () => expiryTimers.forEach(clearTimeout), { once: true });

  function isExpired({ expiresAt }: Prompt): boolean {
    const remainingMs = Date.parse(expiresAt) - clock();
    // The upper bound expires a prompt that was created while the clock was far ahead.
    return !(remainingMs > 0 && remainingMs < 2 * limits.promptTtlMs);
  }

  const isRetained = ({ finalizedAt }: FinalRecord) => Math.abs(clock() - finalizedAt) < FINAL_STATE_RETENTION_MS;

  function toFinalRecord(
    { id, query, purpose }: Prompt,
    person: string | undefined,
    outcome: PromptOutcome,
  ): FinalRecord {
    return { person, finalizedAt: clock(), finalState: { ...outcome, id, query, purpose } };
  }

  async function deleteOpenPrompt(id: string): Promise<void> {
    // The final state takes precedence, and the expiry timer or the sweep repeats a failed deletion.
    const isDeleted = await openPrompts.delete(id).then(
      () => true,
      () => false,
    );
    if (!isDeleted) return;
    clearTimeout(expiryTimers.get(id));
    expiryTimers.delete(id);
  }

  async function finalize(prompt: Prompt, person: string | undefined, outcome: PromptOutcome): Promise<boolean> {
    const isFirst = await finalStates.create(prompt.id, toFinalRecord(prompt, person, outcome));
    await deleteOpenPrompt(prompt.id);
    return isFirst;
  }

  async function getState(id: string, person: string | undefined): Promise<PromptState | undefined> {
    // `finalize` writes in the opposite order, so a concurrent call cannot make both reads miss.
    const openRecord = await openPrompts.get(id).catch(ignoreInvalidRecord);
    if (openRecord && isExpired(openRecord.prompt)) {
      await finalize(openRecord.prompt, openRecord.person, { state: "expired" });
    }
    const finalRecord = await finalStates.get(id);
    if (!finalRecord) {
      return openRecord && openRecord.person === person ? { state: "open", prompt: openRecord.prompt } : undefined;
    }
    if (openRecord) await deleteOpenPrompt(id);
    return finalRecord.person === person && isRetained(finalRecord) ? finalRecord.finalState : undefined;
  }

  async function deleteExpiredRecords(): Promise<void> {
    for (const { prompt, person } of (await openPrompts.listValid()).values) {
      if (isExpired(prompt)) await finalize(prompt, person, { state: "expired" });
    }
    for (const record of (await finalStates.listValid()).values) {
      if (!isRetained(record)) await finalStates.delete(record.finalState.id);
    }
  }

  return {
    getState,
    finalize,
    async create(prompt, person) {
      const { id } = prompt;
      if ((await finalStates.get(id)) || !(await openPrompts.create(id, { person, prompt }))) {
        throw new IstoError("input", `promptId ${quoteText(id)} is already in use.`);
      }
      const expirePrompt = async (): Promise<void> => {
        expiryTimers.delete(id);
        const openRecord = await openPrompts.get(id);
        if (openRecord) await finalize(openRecord.prompt, person, { state: "expired" });
      };
      expiryTimers.set(id, setTimeout(() => expirePrompt().catch(() => {}), limits.promptTtlMs).unref());
    },
    updateOutcome: (prompt, person, outcome) => finalStates.put(prompt.id, toFinalRecord(prompt, person, outcome)),
    async sweep() {
      if (Math.abs(clock() - sweptAt) < limits.promptTtlMs) return;
      sweptAt = clock();
      await deleteExpiredRecords().catch(() => {});
    },
    async deleteByPerson(person) {
      for (const record of (await openPrompts.listValid()).values) {
        if (record.person === person) await openPrompts.delete(record.prompt.id);
      }
      for (const record of (await finalStates.listValid()).values) {
        if (record.person === person) await finalStates.delete(record.finalState.id);
      }
    },
  };
}
