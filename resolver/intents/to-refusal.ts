import { ArgumentMappingError } from "../../discovery/tool-arguments/map-arguments.ts";
import { NetworkError } from "../../net/http/network-error.ts";
import { Refusal } from "./refusal.ts";

/** Converts a failure at `host` to a `Refusal`. Rethrows any other error, such as an abort or a store failure. */
export function toRefusal(error: unknown, host: string, signal?: AbortSignal): Refusal {
  signal?.throwIfAborted();
  if (error instanceof Refusal) return error;
  if (error instanceof ArgumentMappingError) return new Refusal(error.code, error.message);
  if (error instanceof NetworkError) {
    return new Refusal("holder-unreachable", `The request to ${host} failed. ${error.message}`);
  }
  throw error;
}

export function createHolderRefusal(host: string, holderSays: string): Refusal {
  return new Refusal("holder-refused", `${host} answered with an error.`, holderSays);
}
