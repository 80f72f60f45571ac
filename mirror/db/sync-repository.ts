import pLimit from "p-limit";
import type { PeerReport } from "../../schemas/json/generated/report.ts";
import { coalesce } from "../../util/coalesce.ts";
import type { AppliedList, SyncState } from "../domain/sync-state.ts";
import { defineStoredDocument } from "./documents.ts";
import type { Store } from "./types.ts";

/** `SyncState` with its stored property names. */
interface StoredSyncState extends Omit<SyncState, "attemptedAt" | "appliedList" | "isStale" | "quarantinedList"> {
  triedAt?: number;
  applied?: Omit<AppliedList, "validators"> & { receipt?: AppliedList["validators"] };
  behind?: true;
  held?: { since: number; dropped: number; accepted?: true };
}

const storedSyncState = defineStoredDocument<StoredSyncState>("sync");
const storedPeerReports = defineStoredDocument<PeerReport[]>("peers");

/** A mirror's state of upstream and of its peers. Reads come from memory, and writes go through the store. */
export interface SyncRepository {
  getState(): SyncState | undefined;
  getPeerReports(): PeerReport[];
  saveState(state: SyncState): Promise<void>;
  savePeerReports(reports: PeerReport[]): Promise<void>;
  /** Calls `listener` after each write by this instance. */
  onChange(listener: () => void): void;
  /** Loads other instances' writes. */
  loadChanges(): Promise<void>;
}

export async function loadSyncRepository({ db, isShared }: Store): Promise<SyncRepository> {
  const runSerially = pLimit(1);
  const listeners: (() => void)[] = [];
  let state: SyncState | undefined;
  let peerReports: PeerReport[] = [];

  async function loadDocuments(): Promise<void> {
    const stored = await storedSyncState.read(db);
    state = stored && fromStoredState(stored);
    peerReports = (await storedPeerReports.read(db)) ?? [];
  }

  async function saveDocument(writeDocument: () => Promise<void>): Promise<void> {
    await runSerially(() => writeDocument().then(loadDocuments));
    for (const listener of listeners) listener();
  }

  await loadDocuments();
  return {
    getState: () => state,
    getPeerReports: () => peerReports,
    saveState: (newState) => saveDocument(() => storedSyncState.write(db, toStoredState(newState))),
    savePeerReports: (reports) => saveDocument(() => storedPeerReports.write(db, reports)),
    onChange: (listener) => void listeners.push(listener),
    loadChanges: isShared ? coalesce(() => runSerially(loadDocuments)) : async () => {},
  };
}

function fromStoredState({ triedAt, applied, behind, held, ...rest }: StoredSyncState): SyncState {
  const state: SyncState = { ...rest, attemptedAt: triedAt, isStale: behind };
  if (applied) {
    const { receipt, ...list } = applied;
    state.appliedList = { ...list, validators: receipt };
  }
  if (held) state.quarantinedList = { since: held.since, droppedCount: held.dropped, accepted: held.accepted };
  return state;
}

function toStoredState({ attemptedAt, appliedList, isStale, quarantinedList, ...rest }: SyncState): StoredSyncState {
  const stored: StoredSyncState = { ...rest, triedAt: attemptedAt, behind: isStale };
  if (appliedList) {
    const { validators, ...list } = appliedList;
    stored.applied = { ...list, receipt: validators };
  }
  if (quarantinedList) {
    const { since, droppedCount, accepted } = quarantinedList;
    stored.held = { since, dropped: droppedCount, accepted };
  }
  return stored;
}
