import { formatVerifierKey, parseVerifierKey } from "../discovery/log/verifier-key.ts";
import { getMajority, parseFragment } from "../discovery/registry/source.ts";
import { IstoError } from "../schemas/rules/errors.ts";
import { isLoopbackUrl } from "../schemas/rules/hosts.ts";
import { quoteText } from "../schemas/rules/text.ts";

export interface WitnessOptions {
  witness?: string[];
  witnessThreshold?: number;
}

export interface WitnessAddress {
  /** The prefix of `/add-checkpoint`. */
  url: string;
  /** The witness's verifier key. */
  key: string;
}

export interface WitnessConfig {
  addresses: WitnessAddress[];
  /** The number of cosignatures that a list needs before it is served to readers that pin witnesses. */
  threshold: number;
}

export function parseWitnessConfig({ witness = [], witnessThreshold }: WitnessOptions): WitnessConfig | undefined {
  const addresses = witness.map(parseWitnessAddress);
  if (witnessThreshold !== undefined && witnessThreshold > addresses.length) {
    const message = `--witness-threshold is ${witnessThreshold}, but the number of --witness options is ${addresses.length}.`;
    throw new IstoError("input", message);
  }
  const publicKeys = addresses.map(({ key }) => String(parseVerifierKey(key).publicKey));
  if (new Set(publicKeys).size < addresses.length) {
    throw new IstoError("input", "Two --witness options have the same public key. Name each witness once.");
  }
  return addresses.length > 0 ? { addresses, threshold: witnessThreshold ?? getMajority(addresses.length) } : undefined;
}

/** An origin denotes a mirror, whose prefix is `/witness`. */
function parseWitnessAddress(text: string): WitnessAddress {
  const createError = (reason: string) => new IstoError("input", `Invalid --witness ${quoteText(text)}: ${reason}.`);
  const url = URL.parse(text);
  const [parameter, ...otherParameters] = url ? parseFragment(url) : [];
  if (url?.username || url?.password) throw new IstoError("input", "--witness must not contain a password.");
  if (!url || url.search || parameter?.[0] !== "key" || otherParameters.length > 0) {
    throw createError("expected URL#key=VKEY, with the key that isto admin witness-key prints on the mirror");
  }
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLoopbackUrl(url))) {
    throw createError("use HTTPS; plain HTTP is for loopback only");
  }
  const key = parseVerifierKey(parameter[1]);
  if (key.role !== "witness") throw createError("this is a log's key; run isto admin witness-key on the mirror");
  const prefix = url.pathname.replace(/\/(add-checkpoint)?$/, "");
  return { url: `${url.origin}${prefix || "/witness"}`, key: formatVerifierKey(key) };
}
