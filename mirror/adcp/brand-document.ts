import { JWKS_PATH } from "../../schemas/rules/protocol.ts";
import type { RegistryServerConfig } from "../config.ts";
import { getAgentUrl } from "./protocol.ts";
import { AdcpTaskError } from "./rules/task-error.ts";

const BRAND_ID = "registry";

export type BrandConfig = Pick<RegistryServerConfig, "publicUrl" | "operator">;

/** brand.json, through which a receiver discovers the key that signs this agent's webhooks. */
export function buildBrandDocument({ publicUrl, operator: { name } }: BrandConfig): object {
  const agent = { type: "brand", id: BRAND_ID, url: getAgentUrl(publicUrl), jwks_uri: publicUrl + JWKS_PATH };
  return { id: BRAND_ID, names: [{ en: name }], agents: [agent] };
}

export function buildBrandIdentity({ publicUrl, operator: { name } }: BrandConfig, brandId: string): object {
  if (brandId !== BRAND_ID) {
    throw new AdcpTaskError("REFERENCE_NOT_FOUND", `brand_id must be "${BRAND_ID}".`, { field: "brand_id" });
  }
  return { brand_id: brandId, house: { domain: new URL(publicUrl).hostname, name }, names: [{ en: name }] };
}
