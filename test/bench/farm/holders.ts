import { CONSENT_LINK_TOOLS } from "../../../schemas/rules/protocol.ts";

/** Reserved for local use, and a public suffix: each holder is a domain of its own, yet one certificate serves all. */
export const SUFFIX = "home.arpa";
const TERMS = "https://registry.example/registry/terms";

const MARKETS = [
  ["SK", "sk"],
  ["CZ", "cs"],
  ["AT", "de"],
  ["HU", "hu"],
  ["PL", "pl"],
];

export const getHostName = (index) => `holder-${index}.${SUFFIX}`;

export function buildDescriptor(index) {
  const host = getHostName(index);
  const [country, language] = MARKETS[index % MARKETS.length];
  const server = {
    url: `https://${host}/mcp`,
    binding: "mcp",
    profiles: ["consent-link"],
    countries: [country],
    categories: [index % 3 ? "vehicle" : "property"],
    languages: [language, "en"],
  };
  return {
    version: "0.2",
    operator: { name: `Inzertný portál ${index} s. r. o.`, contact: `info@${host}` },
    servers: [server],
    registry: { listing: "requested", terms: TERMS },
  };
}

const buildStringSchema = (description) => ({
  type: "string",
  description: `${description}, as the person or the holder gave it.`,
});
const wishProperties = {
  statement: buildStringSchema("The wish"),
  buyBy: buildStringSchema("The last day"),
  niceToHave: buildStringSchema("What would be welcome"),
};

export const tools = [...CONSENT_LINK_TOOLS, "intent_search_offers"].map((name, index) => ({
  name,
  description: `${name} works on a person's wish and never takes contact data. `.repeat(4),
  inputSchema:
    index % 4 === 0
      ? {
          type: "object",
          properties: { ...wishProperties, hiddenLimitEur: { type: "number" } },
          required: ["statement"],
        }
      : { type: "object", properties: { intentCode: buildStringSchema("The wish's code") }, required: ["intentCode"] },
}));

export function buildRegistry(entryCount) {
  const now = new Date().toISOString();
  const observed = { status: "active", checkedAt: now, lastOkAt: now, tools: tools.map(({ name }) => name) };
  const entries = Array.from({ length: entryCount }, (_, index) => {
    const { operator, servers } = buildDescriptor(index);
    const id = getHostName(index);
    return {
      id,
      declared: { operator },
      servers: [{ declared: servers[0], observed: { ...observed, serverName: id } }],
    };
  });
  entries.sort((a, b) => (a.id < b.id ? -1 : 1));
  return { version: "0.2", generatedAt: now, license: "CC-BY-4.0", attribution: "Generated holders", entries };
}
