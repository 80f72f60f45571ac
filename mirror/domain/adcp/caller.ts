export const PRINCIPAL_KINDS = ["buyer_agent", "operator"] as const;

/** The stable identity behind a request, independent of the credential that it used. */
export interface Principal {
  /** A caller name (which has no colon), an agent's canonical URL, or `oauth:ISSUER#SUBJECT`. */
  subject: string;
  kind: (typeof PRINCIPAL_KINDS)[number];
}

/** A principal that the operator has configured. Callers are never deleted, so a name cannot be reused. */
export interface Caller extends Principal {
  state: "admitted" | "revoked";
}

/** The principal of a bearer token, or the reason for rejecting it. */
export type TokenResult = { principal: Principal } | { reason: string };
