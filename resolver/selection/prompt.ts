import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import type { AmbiguousNumber, Wish } from "../wish/wish.ts";

export type { AmbiguousNumber };

/** `choose` sends nothing. `publish` and `search` offer only the holders that support that operation. */
export type Purpose = "choose" | "publish" | "search";

/** `look-alike`: another row has a visually confusable name. `stale-check`: not checked for over two days. */
export type Warning = "look-alike" | "stale-check";

export interface PromptOption extends Holder {
  warnings: Warning[];
}

/** One row per registrable domain, so that a holder gains no visibility from extra entries. */
export interface PromptRow {
  domain: string;
  options: PromptOption[];
}

/** `resend`: send a wish whose previous delivery is `unknown`. `not-phone`: the marked digits are not a phone number. */
export type Confirmation = "resend" | "not-phone";

/** Everything that a view needs in order to ask the person, as plain JSON. */
export interface Prompt {
  id: string;
  query: Query;
  purpose: Purpose;
  /** Exactly what the selected holder will receive. */
  wish?: Wish;
  /** Mark these in the wish. It is sent only if the answer confirms `not-phone`. */
  ambiguousNumbers?: AmbiguousNumber[];
  /** The `url` of each option that may already have this wish. Sending it there again requires confirming `resend`. */
  resendUrls?: string[];
  /** Present if this wish replaces or renews a published one. */
  replaces?: {
    intentCode: string;
    /** The previous wish. */
    wish: Wish;
    /** The `url` of each option that the person selected for the previous wish. */
    urls: string[];
  };
  /** Present if the wish was deferred: the id of that record. */
  deferredWishId?: string;
  /** How many options the answer may select. Absent means one. */
  maxSelectionCount?: number;
  /** In random order. Show all rows in the same style, with none preselected. */
  rows: PromptRow[];
  /** Whether "always" may be offered. */
  canRemember: boolean;
  expiresAt: string;
}

export interface Answer {
  /** The `url` of the selected option. */
  url?: string;
  /** Instead of `url`: up to `maxSelectionCount` options. */
  urls?: string[];
  /** True for "always". The default is "just this time". */
  remember?: boolean;
  /** Each confirmation needs its own control, which is off by default. Selecting a holder confirms nothing. */
  confirm?: Confirmation[];
}

/** Shows a prompt to the person, and resolves to `undefined` if they cancel. `signal` aborts when the prompt ends. */
export type Chooser = (prompt: Prompt, options: { signal: AbortSignal }) => Promise<Answer | undefined>;

export type PromptOutcome =
  | {
      state: "answered";
      /** The first selected holder. */
      holder: Pick<Holder, "host" | "operator" | "url">;
      /** Present if the person selected several. */
      holders?: Pick<Holder, "host" | "operator" | "url">[];
      /** The error message, if the selected holder could not be verified. */
      failure?: string;
    }
  | { state: "cancelled-by-person" | "cancelled-by-agent" | "expired" };

/** A final state does not contain the wish. */
export type FinalPromptState = PromptOutcome & Pick<Prompt, "id" | "query" | "purpose">;

export type PromptState = { state: "open"; prompt: Prompt } | FinalPromptState;
