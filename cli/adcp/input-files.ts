import { createPrivateKey } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { PrivateKey } from "../../mirror/adcp/signatures/sign.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { decodeText, parseJson } from "../../schemas/rules/json.ts";
import { limits, MB } from "../../schemas/rules/limits.ts";
import { exceedsDepth, isObject } from "../../schemas/rules/shape.ts";

/** Reads a complete `sync_principal` request, or only its configuration. The agent validates it. */
export async function readRequestFile(file: string): Promise<Record<string, unknown>> {
  const { $schema: _, ...fields } = await readJsonObject(file);
  return "configuration" in fields ? fields : { configuration: fields };
}

export async function readKeyFile(file: string): Promise<PrivateKey> {
  const jwk = await readJsonObject(file);
  const createKeyError = (reason: string) => new IstoError("input", `${file} must contain one private JWK: ${reason}.`);
  if ("keys" in jwk) throw createKeyError("it is a JWKS");
  if (!jwk.d) throw createKeyError("it has no d, so it may be a public key");
  if (typeof jwk.kid !== "string" || !/^[ -~]+$/.test(jwk.kid))
    throw createKeyError("kid must be the published key ID, in ASCII");
  try {
    return { id: jwk.kid, privateKey: createPrivateKey({ key: jwk, format: "jwk" }) };
  } catch {
    // Node's message may quote the key.
    throw createKeyError("kty, crv, x and d are not a valid key");
  }
}

async function readJsonObject(file: string): Promise<Record<string, unknown>> {
  try {
    const bytes = await readFile(file);
    if (bytes.length > limits.requestBodyBytes) throw new Error(`larger than ${limits.requestBodyBytes / MB} MB`);
    const value = parseJson(decodeText(bytes));
    if (!isObject(value)) throw new Error("not a JSON object");
    if (exceedsDepth(value, limits.jsonDepth)) throw new Error(`nested more than ${limits.jsonDepth} deep`);
    return value;
  } catch (cause) {
    throw new IstoError("input", `Can't read ${file}: ${getErrorMessage(cause)}.`, { cause });
  }
}
