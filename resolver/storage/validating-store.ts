import { IstoError } from "../../schemas/rules/errors.ts";
import type { Store } from "./store.ts";

const REQUIRED_FUNCTIONS = ["get", "put", "create", "delete", "list"] as const;

/** Wraps a host's store, so that a violation of the `Store` contract names its function instead of corrupting state. */
export function createValidatingStore(store: Store): Store {
  for (const name of REQUIRED_FUNCTIONS) {
    if (typeof store[name] !== "function") throw createContractError(name, "be a function", store[name]);
  }
  return {
    async get(collection, key) {
      // Most database clients return null for a missing row.
      const text = (await store.get(collection, key)) ?? undefined;
      if (text === undefined || typeof text === "string") return text;
      throw createContractError("get", "resolve to a string or undefined", text);
    },
    put: async (collection, key, text) => store.put(collection, key, text),
    async create(collection, key, text) {
      // A count of inserted rows is as unambiguous as a boolean.
      const isCreated: unknown = await store.create(collection, key, text);
      if (typeof isCreated === "boolean" || isCreated === 0 || isCreated === 1) return Boolean(isCreated);
      throw createContractError("create", "resolve to true if it inserted the record and false if not", isCreated);
    },
    delete: async (collection, key) => store.delete(collection, key),
    async list(collection) {
      const texts = await store.list(collection);
      if (Array.isArray(texts) && texts.every((text) => typeof text === "string")) return texts;
      throw createContractError("list", "resolve to an array of strings", texts);
    },
    getLocation: store.getLocation?.bind(store),
    listEntries: store.listEntries?.bind(store),
    clear: store.clear?.bind(store),
  };
}

function createContractError(functionName: string, expectation: string, received: unknown): IstoError {
  const type = received === null ? "null" : Array.isArray(received) ? "an array of other values" : typeof received;
  return new IstoError("input", `store.${functionName} must ${expectation}; received ${type}.`);
}
