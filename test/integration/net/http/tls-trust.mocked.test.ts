import "reflect-metadata";
import { createServer } from "node:https";
import tls from "node:tls";
import * as x509 from "@peculiar/x509";
import { expect, it } from "vitest";
import { DAY } from "../../../../schemas/rules/limits.ts";
import { createLoopbackClient, HOST, listenOnLoopback, REQUEST_OPTIONS } from "../../../support/net/http-fixtures.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

async function createCertificate(subject, extension, issuer) {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(0),
    notAfter: new Date(Date.now() + DAY),
    extensions: [extension],
  });
  return { subject, keys, pem: certificate.toString("pem") };
}

const caExtension = new x509.BasicConstraintsExtension(true, undefined, true);
const root = await createCertificate("CN=Company root", caExtension);
const intermediate = await createCertificate("CN=Company intermediate", caExtension, root);
const hostExtension = new x509.SubjectAlternativeNameExtension([{ type: "dns", value: HOST }]);
const leaf = await createCertificate(`CN=${HOST}`, hostExtension, intermediate);
const key = x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", leaf.keys.privateKey), "PRIVATE KEY");

// A test cannot install a root in the operating system, so the system's CA store is mocked.
tls.getCACertificates = (type) => (type === "system" ? [root.pem] : []);

async function requestWithChain(chain, profile) {
  const cert = chain.map(({ pem }) => pem).join("\n");
  const { url } = await listenOnLoopback(createServer({ key, cert }, (_, response) => response.end()));
  return createLoopbackClient({ profile }).request(url, REQUEST_OPTIONS);
}

it("trusts a root in the system's CA store in the personal profile", async () => {
  expect((await requestWithChain([leaf, intermediate], "personal")).status).toBe(200);
});

it("tells a server that omits its intermediate certificate to serve the full chain", async () => {
  await expect(requestWithChain([leaf], "personal")).rejects.toMatchObject({
    problem: { code: "tls", message: expect.stringContaining("serve the full chain") },
  });
});

it("names NODE_EXTRA_CA_CERTS for an unknown root, except in a problem that a registry publishes", async () => {
  await expect(requestWithChain([leaf, intermediate, root], "library")).rejects.toThrow("NODE_EXTRA_CA_CERTS");
  await expect(requestWithChain([leaf, intermediate, root], "registry")).rejects.toThrow(/CERT_IN_CHAIN\)\.$/);
});
