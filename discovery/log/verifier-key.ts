// Ed25519 keys of signed notes, as defined in c2sp.org/signed-note and c2sp.org/tlog-cosignature.
import { toBase64 } from "@exodus/bytes/base64.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { createLogFormatError, decodeBase64 } from "./encoding.ts";

export const KEY_ID_BYTES = 4;

const SIGNATURE_TYPES = { log: 0x01, witness: 0x04 } as const;
const PUBLIC_KEY_BYTES = 32;

export type KeyRole = keyof typeof SIGNATURE_TYPES;

export interface VerifierKey {
  role: KeyRole;
  name: string;
  /** In hex. With `name`, it selects the key's signatures in a note. */
  id: string;
  publicKey: Uint8Array;
}

export interface Signer {
  key: VerifierKey;
  sign(message: Uint8Array): Promise<Uint8Array>;
}

export function createVerifierKey(role: KeyRole, name: string, publicKey: Uint8Array): VerifierKey {
  if (!/^[^\s+\p{Cc}]+$/u.test(name)) throw createLogFormatError("key name", 'expected text with no spaces and no "+"');
  const digest = sha256(concatBytes(utf8ToBytes(`${name}\n`), Uint8Array.of(SIGNATURE_TYPES[role]), publicKey));
  return { role, name, id: bytesToHex(digest.subarray(0, KEY_ID_BYTES)), publicKey };
}

/** The vkey encoding, `NAME+ID+KEY`. */
export function formatVerifierKey({ role, name, id, publicKey }: VerifierKey): string {
  return `${name}+${id}+${toBase64(concatBytes(Uint8Array.of(SIGNATURE_TYPES[role]), publicKey))}`;
}

export function parseVerifierKey(text: string): VerifierKey {
  const [, name, id, encodedKey] = /^([^+]+)\+([0-9a-f]{8})\+(.+)$/.exec(text.trim()) ?? [];
  if (!name || !encodedKey) throw createLogFormatError("verifier key", "expected NAME+ID+KEY");
  const bytes = decodeBase64(encodedKey, "verifier key", 1 + PUBLIC_KEY_BYTES);
  const role = (["log", "witness"] as const).find((candidate) => SIGNATURE_TYPES[candidate] === bytes[0]);
  if (!role) throw createLogFormatError("verifier key", `signature type ${bytes[0]} is not Ed25519`);
  const key = createVerifierKey(role, name, bytes.subarray(1));
  if (key.id !== id) throw createLogFormatError("verifier key", "its ID does not match its name and key");
  return key;
}

export async function verifyEd25519(key: VerifierKey, message: Uint8Array, signature: Uint8Array): Promise<boolean> {
  const cryptoKey = await crypto.subtle.importKey("raw", key.publicKey.slice(), "Ed25519", false, ["verify"]);
  return crypto.subtle.verify("Ed25519", cryptoKey, signature.slice(), message.slice());
}

export async function createSigner(role: KeyRole, name: string, privateJwk: { x: string; d: string }): Promise<Signer> {
  const publicJwk = { kty: "OKP", crv: "Ed25519", x: privateJwk.x };
  const publicKey = await crypto.subtle.importKey("jwk", publicJwk, "Ed25519", true, ["verify"]);
  const privateKey = await crypto.subtle.importKey("jwk", { ...publicJwk, d: privateJwk.d }, "Ed25519", false, [
    "sign",
  ]);
  return {
    key: createVerifierKey(role, name, new Uint8Array(await crypto.subtle.exportKey("raw", publicKey))),
    sign: async (message) => new Uint8Array(await crypto.subtle.sign("Ed25519", privateKey, message.slice())),
  };
}
