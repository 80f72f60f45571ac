import "reflect-metadata";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";
import { DAY } from "../schemas/rules/limits.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const AUTHORITY_NAME = "CN=Isto sandbox authority";

/** A PEM private key and certificate, as options for `node:tls`. */
export interface Credentials {
  key: string;
  cert: string;
}

export type CertificateIssuer = (host: string) => Promise<Credentials>;

/** Creates a temporary root CA, trusted only by processes that receive its `cert` through `NODE_EXTRA_CA_CERTS`. */
export async function createCertificateAuthority(): Promise<Credentials> {
  const { keys, key } = await createKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    name: AUTHORITY_NAME,
    keys,
    signingAlgorithm: ALGORITHM,
    ...getValidityPeriod(),
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  return { key, cert: root.toString("pem") };
}

export async function createCertificateIssuer(authority: Credentials): Promise<CertificateIssuer> {
  const pkcs8 = x509.PemConverter.decodeFirst(authority.key);
  const signingKey = await crypto.subtle.importKey("pkcs8", pkcs8, ALGORITHM, false, ["sign"]);
  // One process serves every site, so all leaf certificates share one key.
  const { keys, key } = await createKeys();
  return async (host) => {
    const leaf = await x509.X509CertificateGenerator.create({
      subject: "CN=Isto sandbox site",
      issuer: AUTHORITY_NAME,
      publicKey: keys.publicKey,
      signingKey,
      signingAlgorithm: ALGORITHM,
      ...getValidityPeriod(),
      extensions: [new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }])],
    });
    return { key, cert: leaf.toString("pem") };
  };
}

async function createKeys(): Promise<{ keys: CryptoKeyPair; key: string }> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const pkcs8 = await crypto.subtle.exportKey("pkcs8", keys.privateKey);
  return { keys, key: x509.PemConverter.encode(pkcs8, "PRIVATE KEY") };
}

function getValidityPeriod(): { notBefore: Date; notAfter: Date } {
  return { notBefore: new Date(Date.now() - DAY), notAfter: new Date(Date.now() + 90 * DAY) };
}
