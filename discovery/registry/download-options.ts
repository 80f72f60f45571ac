import type { SignedClaims } from "./pin.ts";
import type { WitnessedClaims } from "./verify-witnessed.ts";

/** Passed to the next download, so that an unchanged list costs one conditional request. Stored as JSON. */
export interface CacheValidators {
  /** The conditional request headers. */
  conditions: Record<string, string>;
  signed?: SignedClaims;
  /** Present if the pin has witnesses. */
  witnessed?: WitnessedClaims;
  /** The verifier key of the registry's log: a signed claim, or the `Isto-Log-Key` header of an unsigned list. */
  logKey?: string;
  /** The `Isto-Change-Sequence` header of an unsigned list. */
  changeSequence?: string;
}

export interface DownloadOptions {
  now: number;
  /** The validators from the previous download of the same source. */
  previousValidators?: CacheValidators;
  /** Skips the download if the registry's change sequence is unchanged. */
  skipIfSequenceUnchanged?: boolean;
  /**
   * Returns the highest sequence ever seen from a signing key, or the highest tree size from a `logId`.
   * The previous download's sequence is a minimum too.
   */
  getMinSequence?: (key: string) => Promise<number>;
  /** Applies to a pin without witnesses. */
  shouldRetainSignedFiles?: boolean;
  signal?: AbortSignal;
  /** Called at least once as soon as the registry responds, which can be long before the list has arrived. */
  onData?: () => void;
}
