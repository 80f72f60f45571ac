import type { Entry } from "../../schemas/json/generated/registry.ts";

/** These bound the memory that is spent on a list whose servers have little in common. */
const MAX_ARRAY_COUNT = 4096;
const MAX_KEY_LENGTH = 1024;

/**
 * Returns a function that makes entries share their equal arrays, which halves a large list's memory: most servers
 * have the same tools and profiles. It modifies its argument, and nothing may modify the arrays afterwards.
 */
export function createEntryInterner(): (entry: Entry) => Entry {
  const arraysByKey = new Map<string, string[]>();

  function internArray(values: string[]): string[] {
    const key = JSON.stringify(values);
    const interned = arraysByKey.get(key);
    if (!interned && arraysByKey.size < MAX_ARRAY_COUNT && key.length <= MAX_KEY_LENGTH) arraysByKey.set(key, values);
    return interned ?? values;
  }

  return (entry) => {
    for (const { declared, observed } of entry.servers) {
      declared.profiles = internArray(declared.profiles);
      declared.countries = internArray(declared.countries);
      declared.categories = internArray(declared.categories);
      declared.languages = internArray(declared.languages);
      observed.tools &&= internArray(observed.tools);
    }
    return entry;
  };
}
