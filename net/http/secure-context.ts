import tls, { type SecureContext } from "node:tls";

const contexts = new Map<boolean, SecureContext>();

/** Returns a TLS context shared by all connections, because creating one costs more than a handshake. */
export function getSecureContext({ useSystemCa }: { useSystemCa: boolean }): SecureContext {
  const context = contexts.get(useSystemCa) ?? createSecureContext(useSystemCa);
  contexts.set(useSystemCa, context);
  return context;
}

function createSecureContext(useSystemCa: boolean): SecureContext {
  // Node has this function from version 22.15.
  const { getCACertificates } = tls as { getCACertificates?(type: "default" | "system"): string[] };
  if (!useSystemCa || !getCACertificates) return tls.createSecureContext();
  return tls.createSecureContext({
    ca: [...new Set([...getCACertificates("default"), ...getCACertificates("system")])],
  });
}
