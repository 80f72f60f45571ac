import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createVerifierKey, formatVerifierKey } from "../../../../discovery/log/verifier-key.ts";
import { formatSource, parseSource } from "../../../../discovery/registry/source.ts";
import { parseWitnessConfig } from "../../../../mirror/witness-options.ts";

const buildKey = (role, name, publicKey) => formatVerifierKey(createVerifierKey(role, name, publicKey));
const LOG_KEY = buildKey("log", "list.example/log", new Uint8Array(32).fill(0xfb));
const [KEY_1, KEY_2, KEY_3] = [1, 2, 3].map((byte) => buildKey("witness", `w${byte}`, new Uint8Array(32).fill(byte)));
const ALIAS_OF_KEY_1 = buildKey("witness", "alias", new Uint8Array(32).fill(1));
const PIN = `https://list.example/registry.json#key=${"A".repeat(43)}`;

describe("a pin with witnesses", () => {
  it("is formatted and parsed without loss, for any key and name", () => {
    const publicKey = fc.uint8Array({ minLength: 32, maxLength: 32 });
    const name = fc.string({ unit: fc.constantFrom(..."aŽ/:.,&=%#[]"), minLength: 1 });
    fc.assert(
      fc.property(name, publicKey, (keyName, bytes) => {
        const [logKey, witnessKey] = ["log", "witness"].map((role) => buildKey(role, keyName, bytes));
        const source = { ...parseSource(PIN), log: { keys: [logKey], witnesses: [witnessKey], threshold: 1 } };
        expect(parseSource(formatSource(source))).toEqual(source);
      }),
    );
  });

  it("needs a majority by default, and accepts percent-encoded keys", () => {
    const witnesses = [KEY_1, KEY_2, KEY_3].map((key) => `&witness=${encodeURIComponent(key)}`).join("");
    expect(parseSource(`${PIN}&log=${LOG_KEY}${witnesses}`).log).toEqual({
      keys: [LOG_KEY],
      witnesses: [KEY_1, KEY_2, KEY_3],
      threshold: 2,
    });
  });

  it.each([
    [`&log=${LOG_KEY}`, "a pin with witnesses is written"],
    [`&witness=${KEY_1}`, "a pin with witnesses is written"],
    [`&log=${KEY_1}&witness=${KEY_2}`, "log must be"],
    [`&log=${LOG_KEY}&witness=${LOG_KEY}`, "witness must be"],
    [`&log=${LOG_KEY}&witness=${KEY_1}&witness=${ALIAS_OF_KEY_1}`, "same public key"],
    [`&log=${LOG_KEY}&witness=${KEY_1}&threshold=0`, "threshold must be"],
    [`&log=${LOG_KEY}&witness=${KEY_1}&threshold=2`, "threshold must be"],
  ])("refuses %s", (parameters, reason) => {
    expect(() => parseSource(PIN + parameters)).toThrow(reason);
  });
});

describe("--witness", () => {
  it.each([
    ["https://mirror.example/", "https://mirror.example/witness"],
    ["https://mirror.example/witness/add-checkpoint", "https://mirror.example/witness"],
    ["https://witness.example/v1/", "https://witness.example/v1"],
  ])("reads %s as %s", (input, url) => {
    expect(parseWitnessConfig({ witness: [`${input}#key=${KEY_1}`] }).addresses).toEqual([{ url, key: KEY_1 }]);
  });

  it.each([
    [{ witness: ["https://mirror.example"] }, "expected URL#key=VKEY"],
    [{ witness: [`http://mirror.example#key=${KEY_1}`] }, "use HTTPS"],
    [{ witness: [`https://mirror.example#key=${LOG_KEY}`] }, "a log's key"],
    [{ witness: [KEY_1, ALIAS_OF_KEY_1].map((key) => `https://mirror.example#key=${key}`) }, "same public key"],
    [{ witnessThreshold: 1 }, "--witness-threshold is 1"],
  ])("refuses %j", (options, reason) => {
    expect(() => parseWitnessConfig(options)).toThrow(reason);
  });
});
