import { createFileStore } from "../../../resolver/storage/file-store.ts";
import { openRecords, type Records } from "../../../resolver/storage/records.ts";

/** Lets a proxy submit a prompt to a running app, but neither answer one nor read any data. */
export interface AppAddress {
  /** Ends with the link's secret. */
  url: string;
  /** The app returns this in the handshake. Another process that reuses the port of a dead app cannot. */
  proof: string;
  startedAt: number;
  /** The result of `getConfigId`. Absent in records written by 0.1.0. */
  configId?: string;
}

/** Each app has its own record, keyed by URL, so concurrent starts and stops do not overwrite each other. */
export function openAppAddresses(home: string): Records<AppAddress> {
  return openRecords<AppAddress>(createFileStore(home), { name: "windows", version: 1 });
}
