import type { Entry } from "../../schemas/json/generated/registry.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { createIncrementalJsonParser } from "../../schemas/rules/incremental-json-parser.ts";
import { createChunkDecoder } from "../../schemas/rules/json.ts";
import { KB, limits, MB } from "../../schemas/rules/limits.ts";
import { iterateInBatches } from "../../util/iterate-in-batches.ts";
import { omitUndefined, readObject, readText, readTimestamp } from "./field-readers.ts";
import { readEntry } from "./read-entry.ts";

export interface RegistryDocument<MappedEntry = Entry> {
  generatedAt?: string;
  license?: string;
  attribution?: string;
  /** Normalized, one per host. §2.2 is not applied, because a mirror must see what was claimed. */
  entries: MappedEntry[];
  /** The number of entries, and of servers in the other entries, that were malformed or duplicates. */
  skipped: number;
}

export interface RegistryReader<MappedEntry> {
  /** Never throws, so that a caller can verify the list's hash before it reports the list's content. */
  write(chunk: Uint8Array): void;
  end(): RegistryDocument<MappedEntry>;
}

/** Undefined for a malformed entry. */
type ItemResult<MappedEntry> = { id: string; entry: MappedEntry; skippedServerCount: number } | undefined;

const BATCH_BYTES = 512 * KB;

/**
 * Reads a registry (§3) as it arrives, in any layout that the specification allows, and requires only the fields that
 * are used. It retains only what `mapEntry` returns. `mapEntry` also receives entries that the document will omit.
 */
export function createRegistryReader<MappedEntry>(
  mapEntry: (entry: Entry) => MappedEntry,
): RegistryReader<MappedEntry> {
  const decoder = createChunkDecoder();
  const parser = createIncrementalJsonParser((item, index): ItemResult<MappedEntry> => {
    const result = index < limits.registryEntries ? readEntry(item) : undefined;
    if (!result) return undefined;
    return { id: result.entry.id, entry: mapEntry(result.entry), skippedServerCount: result.skippedServerCount };
  });
  let byteCount = 0;

  function parseFields(): Record<string, unknown> {
    try {
      parser.write(decoder.end());
      return readObject(parser.end());
    } catch (error) {
      throw createListError(getErrorMessage(error));
    }
  }

  return {
    write(chunk) {
      byteCount += chunk.length;
      if (byteCount <= limits.registryBytes) parser.write(decoder.write(chunk));
    },
    end() {
      if (byteCount > limits.registryBytes) throw createListError(`larger than ${limits.registryBytes / MB} MB`);
      const fields = parseFields();
      const results = fields.entries ?? fields.holders;
      if (!Array.isArray(results)) throw createListError('not a registry: it has no list of "entries"');
      if (results.length > limits.registryEntries) {
        throw createListError(`longer than ${limits.registryEntries} entries`);
      }
      return buildDocument(fields, results);
    },
  };
}

/** Reads a registry (§3) in any layout that the specification allows. */
export function readRegistry(bytes: Uint8Array): RegistryDocument {
  const reader = createRegistryReader((entry) => entry);
  reader.write(bytes);
  return reader.end();
}

/** Like `readRegistry`, but returns to the event loop between batches of bytes. */
export async function readRegistryInBatches(bytes: Uint8Array): Promise<RegistryDocument> {
  const reader = createRegistryReader((entry) => entry);
  const offsets = Array.from({ length: Math.ceil(bytes.length / BATCH_BYTES) }, (_, index) => index * BATCH_BYTES);
  for await (const [offset = 0] of iterateInBatches(offsets, 1)) {
    reader.write(bytes.subarray(offset, offset + BATCH_BYTES));
  }
  return reader.end();
}

function buildDocument<MappedEntry>(
  fields: Record<string, unknown>,
  results: ItemResult<MappedEntry>[],
): RegistryDocument<MappedEntry> {
  const entriesByHost = new Map<string, MappedEntry>();
  let skipped = 0;
  for (const result of results) {
    if (!result || entriesByHost.has(result.id)) skipped += 1;
    else {
      entriesByHost.set(result.id, result.entry);
      skipped += result.skippedServerCount;
    }
  }
  // Returning an empty list would report "no match" for every query.
  if (results.length > 0 && entriesByHost.size === 0) {
    throw createListError(`unreadable: none of its ${results.length} entries is well formed`);
  }
  return omitUndefined({
    generatedAt: readTimestamp(fields.generatedAt),
    license: readText(fields.license),
    attribution: readText(fields.attribution, limits.holderTextLength),
    entries: [...entriesByHost.values()],
    skipped,
  });
}

function createListError(reason: string): IstoError {
  return new IstoError("input", `The list is ${reason}.`);
}
