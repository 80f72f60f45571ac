import { IstoError } from "../../schemas/rules/errors.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import type { Store, StoreEntry } from "./store.ts";

/** A collection of versioned JSON values. `get` and `list` reject with `InvalidRecordError` for a corrupt record. */
export interface Records<Value> {
  get(key: string): Promise<Value | undefined>;
  put(key: string, value: Value): Promise<void>;
  /** Inserts the value unless the key exists, and resolves to whether it did. */
  create(key: string, value: Value): Promise<boolean>;
  delete(key: string): Promise<void>;
  list(): Promise<Value[]>;
  /** Like `list`, but reports corrupt records instead of rejecting. */
  listValid(): Promise<{ values: Value[]; invalid: InvalidRecordError[] }>;
}

export interface CollectionDefinition {
  name: string;
  /** The format version that this program writes. A record with a higher version is refused. */
  version: number;
  isValid?(value: unknown): boolean;
}

export class InvalidRecordError extends IstoError {
  override name = "InvalidRecordError";
  /** A file path, or the collection name if the store reports no locations. */
  readonly location: string;

  constructor(collection: string, location = `collection "${collection}"`) {
    super("input", `Invalid "${collection}" record in ${location}: it is truncated or corrupt. Restore or delete it.`);
    this.location = location;
  }
}

export function openRecords<Value>(store: Store, { name, version, isValid }: CollectionDefinition): Records<Value> {
  const encodeRecord = (value: Value): string => JSON.stringify({ version, value });

  function decodeRecord({ text, location }: StoreEntry): Value | InvalidRecordError {
    const record = tryParseJson(text);
    if (!isObject(record) || typeof record.version !== "number") return new InvalidRecordError(name, location);
    if (record.version > version) {
      const formats = `format ${record.version}; this version reads ${version}`;
      throw new IstoError("input", `A newer isto-discovery wrote the saved ${name} (${formats}). Upgrade to use them.`);
    }
    const hasValidValue = record.value !== undefined && (isValid?.(record.value) ?? true);
    return hasValidValue ? (record.value as Value) : new InvalidRecordError(name, location);
  }

  async function listValid(): ReturnType<Records<Value>["listValid"]> {
    const entries = (await store.listEntries?.(name)) ?? (await store.list(name)).map((text) => ({ text }));
    const decoded = entries.map(decodeRecord);
    return {
      values: decoded.filter((value): value is Value => !(value instanceof InvalidRecordError)),
      invalid: decoded.filter((value) => value instanceof InvalidRecordError),
    };
  }

  return {
    async get(key) {
      const text = await store.get(name, key);
      if (text === undefined) return undefined;
      const value = decodeRecord({ text, location: store.getLocation?.(name, key) });
      if (value instanceof InvalidRecordError) throw value;
      return value;
    },
    put: (key, value) => store.put(name, key, encodeRecord(value)),
    create: (key, value) => store.create(name, key, encodeRecord(value)),
    delete: (key) => store.delete(name, key),
    async list() {
      const { values, invalid } = await listValid();
      if (invalid[0]) throw invalid[0];
      return values;
    },
    listValid,
  };
}

/** A rejection handler for `Records.get` that treats a corrupt record as absent. */
export function ignoreInvalidRecord(error: unknown): undefined {
  if (error instanceof InvalidRecordError) return undefined;
  throw error;
}

/** A view of `store` whose collections belong to `owner`. */
export function createScopedStore(store: Store, owner: string): Store {
  const getScopedName = (collection: string): string => `${collection}/${owner}`;
  const { getLocation, listEntries, clear } = store;
  return {
    get: (collection, key) => store.get(getScopedName(collection), key),
    put: (collection, key, text) => store.put(getScopedName(collection), key, text),
    create: (collection, key, text) => store.create(getScopedName(collection), key, text),
    delete: (collection, key) => store.delete(getScopedName(collection), key),
    list: (collection) => store.list(getScopedName(collection)),
    getLocation: getLocation && ((collection, key) => getLocation.call(store, getScopedName(collection), key)),
    listEntries: listEntries && ((collection) => listEntries.call(store, getScopedName(collection))),
    clear: clear && ((collection) => clear.call(store, getScopedName(collection))),
  };
}
