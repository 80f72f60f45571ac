/** The resolver's storage: one table of collection, key and text. Each call must be atomic. */
export interface Store {
  get(collection: string, key: string): Promise<string | undefined>;
  put(collection: string, key: string, text: string): Promise<void>;
  /** Inserts the record unless the key exists. Exactly one of any number of concurrent calls resolves to true. */
  create(collection: string, key: string, text: string): Promise<boolean>;
  delete(collection: string, key: string): Promise<void>;
  /** The text of every record in the collection, in any order. */
  list(collection: string): Promise<string[]>;
  /** Optional: the path or other location of a record, for error messages. */
  getLocation?(collection: string, key: string): string;
  /** Optional: like `list`, with the location of each record. */
  listEntries?(collection: string): Promise<StoreEntry[]>;
  /** Optional: deletes every record of the collection, including those that cannot be parsed. */
  clear?(collection: string): Promise<void>;
}

export interface StoreEntry {
  text: string;
  location?: string;
}

export function createMemoryStore(): Store {
  const collections = new Map<string, Map<string, string>>();
  const setText = (collection: string, key: string, text: string): void => {
    collections.set(collection, (collections.get(collection) ?? new Map()).set(key, text));
  };
  return {
    get: async (collection, key) => collections.get(collection)?.get(key),
    put: async (collection, key, text) => setText(collection, key, text),
    async create(collection, key, text) {
      if (collections.get(collection)?.has(key)) return false;
      setText(collection, key, text);
      return true;
    },
    delete: async (collection, key) => void collections.get(collection)?.delete(key),
    list: async (collection) => [...(collections.get(collection)?.values() ?? [])],
    clear: async (collection) => void collections.delete(collection),
  };
}
