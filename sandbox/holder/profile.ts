import type { ZodRawShape } from "zod";

/** The identity and tool schema of a sample holder. */
export interface HolderProfile {
  host: string;
  operator: string;
  countries: string[];
  categories: string[];
  languages: string[];
  currency: "EUR" | "CZK";
  /** The MCP endpoint. Defaults to `https://<host>/mcp`. */
  url?: string;
  mcpRegistryName?: string;
  /** Additional arguments of `intent_publish_intent`. */
  fields?: ZodRawShape;
}
