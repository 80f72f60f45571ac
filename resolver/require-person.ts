import { IstoError } from "../schemas/rules/errors.ts";
import { isObject } from "../schemas/rules/shape.ts";
import type { Resolver } from "./types.ts";

type PersonMethodName = Exclude<
  keyof Resolver,
  "find" | "browse" | "refresh" | "registries" | "iteratePeople" | "sweepData" | "close" | "hasDefaultPerson"
>;

/** The index of `options` among the arguments of each method that uses a person's records. */
const OPTIONS_INDEXES: Record<PersonMethodName, number> = {
  resolve: 1,
  choose: 1,
  begin: 1,
  finish: 2,
  getPromptState: 1,
  cancelPrompt: 1,
  prefer: 2,
  preferences: 0,
  forget: 1,
  send: 3,
  sendToHolders: 3,
  renewIntent: 1,
  search: 3,
  getIntent: 1,
  listMatches: 1,
  withdraw: 1,
  listIntents: 0,
  findIntent: 1,
  findIntents: 1,
  findIntentByCode: 1,
  listOpenCopies: 1,
  getIntentRecord: 1,
  deleteIntent: 1,
  pollMatches: 0,
  listSavedMatches: 0,
  markMatchesRead: 1,
  deferWish: 2,
  listDeferredWishes: 0,
  checkDeferredWishes: 0,
  deleteDeferredWish: 1,
  exportData: 0,
  eraseData: 0,
};

/**
 * Makes each of those methods reject a call that does not identify its person. Otherwise `{ person: session.userId }`
 * with an undefined id would share one set of records among all such callers. A call that omits `person` goes to
 * `defaultMethods`, and is rejected if that lacks the method.
 */
export function requirePerson(resolver: Resolver, defaultMethods: Partial<Resolver>): Resolver {
  const guardedMethods = Object.entries(OPTIONS_INDEXES).map(([name, optionsIndex]) => [
    name,
    async (...args: unknown[]) => {
      const method = (hasPerson(args[optionsIndex]) ? resolver : defaultMethods)[name as PersonMethodName];
      if (!method) throw createMissingPersonError(name);
      return Reflect.apply(method, resolver, args);
    },
  ]);
  return { ...resolver, ...Object.fromEntries(guardedMethods) };
}

export function createMissingPersonError(operationName: string): IstoError {
  const message = `options.person is required for ${operationName}, unless the resolver has home and no custom store.`;
  return new IstoError("input", message);
}

/** Throws if `options.person` is present and invalid. */
function hasPerson(options: unknown): boolean {
  if (!isObject(options) || !("person" in options)) return false;
  const { person } = options;
  if (typeof person === "string" && person.trim() !== "") return true;
  const received = typeof person === "string" ? "an empty string" : person === null ? "null" : typeof person;
  throw new IstoError("input", `options.person must be a non-empty string; received ${received}.`);
}
