/** One active server, with its host and operator (§7.4). */
export interface Holder {
  host: string;
  /** The operator's name, as the holder declares it. */
  operator: string;
  url: string;
  countries: string[];
  categories: string[];
  languages: string[];
  profiles: string[];
  /** When the registry last checked it. */
  checkedAt?: string;
}

/** A holder with the tool names that the matcher filters on. */
export interface ActiveServer extends Holder {
  tools: string[];
}

/** A witness that cosigned a registry's log. */
export interface Cosigner {
  /** The name in its verifier key. */
  name: string;
  /** ISO 8601. */
  cosignedAt: string;
}

/** The list that a result came from. Times are ISO 8601. */
export interface RegistryInfo {
  url: string;
  generatedAt?: string;
  /** To be shown with the data (§10). */
  attribution?: string;
  fetchedAt?: string;
  expiresAt?: string;
  /** Whether a pinned key signed it. */
  signed?: boolean;
  /** The pinned witnesses that cosigned it. Absent if the pin has none. */
  cosigners?: Cosigner[];
  /** The number of malformed or duplicate entries and servers. */
  skipped?: number;
  /** The error that prevented saving the list. The next process downloads it again. */
  notSaved?: string;
  /** Under a quorum, every registry that was counted. */
  counted?: string[];
}

export interface RegistryStatus {
  url: string;
  pinned: boolean;
  /** The cached list, unless it has expired. */
  copy?: RegistryInfo;
  /** The error of the last request, if it failed. */
  problem?: string;
}

/** The first filter that matched no server, and the values that would have matched. */
export interface Miss {
  filter: "country" | "category" | "language" | "profile" | "tool";
  onOffer: string[];
}

export interface Found {
  outcome: "found";
  /** In the registry's order, which is not a ranking (§3). */
  holders: Holder[];
  /** Null when the holders are configured ones. */
  registry: RegistryInfo | null;
}

export interface NoMatch {
  outcome: "no-match";
  holders: Holder[];
  registry: RegistryInfo | null;
  miss: Miss;
  message: string;
}

export interface Unavailable {
  outcome: "unavailable";
  holders: Holder[];
  registry: null;
  message: string;
}

export type FindResult = Found | NoMatch | Unavailable;

export function createUnavailableResult(message: string): Unavailable {
  return { outcome: "unavailable", holders: [], registry: null, message };
}
