import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createCertificateAuthority } from "../../sandbox/certificate-authority.ts";

/** Sets the environment that all test processes inherit, and resolves to the teardown function. */
export default async function setup() {
  // The developer's own settings must not send a test's traffic beyond loopback.
  for (const name of Object.keys(process.env)) {
    if (/^(ISTO_.*|(https?|all|no)_proxy)$/i.test(name)) delete process.env[name];
  }
  const directory = mkdtempSync(join(tmpdir(), "isto-tests-"));
  const authority = await createCertificateAuthority();
  writeFileSync(join(directory, "ca.pem"), authority.cert);
  process.env.NODE_EXTRA_CA_CERTS = join(directory, "ca.pem");
  process.env.TEST_AUTHORITY = JSON.stringify(authority);
  process.env.TEST_TEMP_DIRECTORY = directory;
  return () => rmSync(directory, { recursive: true, force: true });
}
