import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { applyPrincipal, showPrincipal } from "../../../../cli/adcp/principal-command.ts";
import { createTempDirectory } from "../../../support/cli.ts";

// Never contacted, because validation fails first.
const agent = "https://agent.invalid/adcp/mcp";

function writeInputFile(content) {
  const path = join(createTempDirectory(), "input.json");
  writeFileSync(path, content);
  return path;
}

const matchInputError = (message) => ({ kind: "input", message: expect.stringContaining(message) });

it.each([
  ['{"declarations": {},}', "a trailing comma at line 1"],
  ["[]", "not a JSON object"],
  ["", "Can't read"],
])("rejects the request file %j", async (content, message) => {
  await expect(applyPrincipal(writeInputFile(content), { agent, token: "t" })).rejects.toMatchObject(
    matchInputError(message),
  );
});

it("rejects a missing request file", async () => {
  const path = join(createTempDirectory(), "missing.json");
  await expect(applyPrincipal(path, { agent, token: "t" })).rejects.toMatchObject(
    matchInputError(`Can't read ${path}`),
  );
});

it.each([
  ['{"kid": "a", "kty": "OKP"}', "a public key"],
  ['{"keys": []}', "it is a JWKS"],
  ['{"kid": "a", "kty": "okp", "d": "a"}', "not a valid key"],
])("rejects the key file %s", async (content, message) => {
  await expect(showPrincipal({ agent, signingKey: writeInputFile(content) })).rejects.toMatchObject(
    matchInputError(message),
  );
});
