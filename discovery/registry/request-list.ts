import type { HttpClient } from "../../net/http/http-client.ts";
import type { HttpResponse } from "../../net/http/http-response.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createEntryInterner } from "./entry-interner.ts";
import { createRegistryReader, type RegistryDocument } from "./read.ts";
import { type FileRequest, requestFile } from "./request-file.ts";

export interface ListResponse<MappedEntry> extends HttpResponse {
  /** Returns the content of a 200 response, or throws if it is not a registry. */
  getDocument(): RegistryDocument<MappedEntry>;
}

/** Requests a list and reads it as it arrives, so that neither its bytes nor its text are held in memory. */
export async function requestList<MappedEntry>(
  httpClient: HttpClient,
  request: Omit<FileRequest, "maxBytes">,
  mapEntry: (entry: Entry) => MappedEntry,
): Promise<ListResponse<MappedEntry>> {
  const internEntry = createEntryInterner();
  const reader = createRegistryReader((entry) => mapEntry(internEntry(entry)));
  const response = await requestFile(httpClient, {
    ...request,
    maxBytes: limits.registryBytes,
    onBodyChunk(chunk) {
      request.onBodyChunk?.(chunk);
      reader.write(chunk);
    },
  });
  return { ...response, getDocument: reader.end };
}
