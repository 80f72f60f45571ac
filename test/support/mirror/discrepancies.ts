import { startMockUpstream } from "./mock-upstream.ts";

const getServerUrl = (name) => `https://${name}.example/mcp`;

/** By host name: how upstream's entry or the holder is altered, and the expected result on a mirror. */
export const DISCREPANCIES = {
  honest: { tamper() {}, verdict: "confirmed", isListed: true },
  reordered: {
    tamper: (entry) => entry.servers[0].declared.countries.reverse().push("sk"),
    verdict: "confirmed",
    isListed: true,
  },
  operator: {
    tamper: (entry) => (entry.declared.operator.name = "Other \u001b[31m"),
    verdict: "differs",
    difference: { field: "operator.name", upstream: "Other [31m", observed: "Operator of operator.example" },
    isListed: true,
  },
  url: {
    tamper: (entry) => (entry.servers[0].declared.url = getServerUrl("forged")),
    verdict: "differs",
    difference: { field: "servers.url", upstream: [getServerUrl("forged")], observed: [getServerUrl("url")] },
    isListed: true,
  },
  countries: {
    tamper: (entry) => (entry.servers[0].declared.countries = ["AT"]),
    verdict: "differs",
    difference: { field: `servers[${getServerUrl("countries")}].countries`, upstream: ["AT"], observed: ["SK", "CZ"] },
    isListed: true,
  },
  tools: {
    tamper: (entry) => entry.servers[0].observed.tools.push("forged_tool"),
    verdict: "differs",
    difference: { field: `servers[${getServerUrl("tools")}].tools` },
    isListed: true,
  },
  "server-name": {
    tamper: (entry) => (entry.servers[0].observed.serverName = "Official"),
    verdict: "differs",
    difference: { upstream: "Official", observed: "server-name.example" },
    isListed: true,
  },
  "blocks-upstream": {
    tamper: (entry) => (entry.servers[0].observed.status = "unreachable"),
    verdict: "differs",
    difference: { upstream: "not active", observed: "active" },
    reason: "blocking upstream's checks, for example with a bot wall",
    isListed: true,
  },
  "not-mcp": {
    tamper(_entry, holder) {
      holder.intercept = ({ path }, response, respond) => (path === "/mcp" ? response.end("hello") : respond());
    },
    verdict: "differs",
    difference: { upstream: "active", observed: "non-conformant" },
    reason: "blocking this mirror's checks",
    isListed: false,
  },
  "not-requested": {
    tamper: (_entry, holder) => delete holder.descriptor.registry,
    verdict: "differs",
    difference: { field: "listing", observed: "not requested" },
    isListed: false,
  },
  withdrawn: {
    tamper: (_entry, holder) => holder.withdraw(),
    verdict: "differs",
    difference: { field: "listing", observed: "withdrawn" },
    isListed: false,
  },
  nonexistent: {
    tamper: (_entry, holder, testNetwork) => testNetwork.removeSite(holder.host),
    verdict: "unverifiable",
    difference: { upstream: "active", observed: "unreachable" },
    reason: "",
    isListed: false,
  },
};

/** Starts one holder per discrepancy and an upstream that lists them. `trueEntries` has the unaltered entries. */
export async function startTamperedUpstream(testNetwork) {
  const trueEntries = {};
  const entries = Object.entries(DISCREPANCIES).map(([name, { tamper }]) => {
    const holder = testNetwork.addHolder(`${name}.example`, {
      countries: ["SK", "CZ"],
      terms: "https://other.example/",
    });
    trueEntries[name] = holder.buildEntry();
    const entry = holder.buildEntry();
    tamper(entry, holder, testNetwork);
    return entry;
  });
  return { upstream: await startMockUpstream(testNetwork, () => entries), trueEntries };
}
