import type { AdminCommandDefinition } from "../http/admin/admin-command.ts";

type Definitions = Record<string, AdminCommandDefinition>;

/** A `caller` argument is a caller name, an agent URL or `oauth:ISSUER#SUBJECT`. */
export const callerCommandDefinitions = {
  callers: { summary: "list the AdCP callers" },
  "add-caller": { summary: "add a caller and print its API key, once", argumentNames: ["name"], isAudited: true },
  "rotate-caller": {
    summary: "replace a caller's API key and print the new one",
    argumentNames: ["name"],
    isAudited: true,
  },
  "resume-callers": {
    summary: "resume the callers and deliveries that a restore suspended",
    options: { caller: { flags: "--caller <name>", description: "resume only this caller" } },
    isAudited: true,
  },
  "admit-agent": {
    summary: "accept signed requests from the agent at this URL",
    argumentNames: ["url"],
    isAudited: true,
  },
  "revoke-agent-key": {
    summary: "reject one of an agent's signing keys",
    argumentNames: ["url", "kid"],
    isAudited: true,
  },
  "set-caller-kind": {
    summary: "set a caller's kind to buyer_agent or operator",
    argumentNames: ["caller", "kind"],
    isAudited: true,
  },
  "revoke-caller": {
    summary: "reject a caller's requests and stop its deliveries",
    argumentNames: ["caller"],
    isAudited: true,
  },
  "reinstate-caller": {
    summary: "undo revoke-caller; the API key stays invalid",
    argumentNames: ["caller"],
    isAudited: true,
  },
} as const satisfies Definitions;

export const principalCommandDefinitions = {
  principals: { summary: "list each caller's subscribers, destinations, feed grant and delivery health" },
  "grant-feed": {
    summary: "deliver the server feed to a caller's ready destinations",
    argumentNames: ["caller"],
    isAudited: true,
  },
  "revoke-feed": { summary: "undo grant-feed", argumentNames: ["caller"], isAudited: true },
  "erase-principal": {
    summary: "delete a caller's configuration and feed grant",
    argumentNames: ["caller"],
    isAudited: true,
  },
} as const satisfies Definitions;

export const signingKeyCommandDefinitions = {
  "adcp-keys": { summary: "list the keys that sign webhooks and AdCP requests" },
  "add-adcp-key": { summary: "create and publish the next AdCP signing key", isAudited: true },
  "rotate-adcp-key": { summary: "sign with the next AdCP key, and erase the old private key", isAudited: true },
  "revoke-adcp-key": {
    summary: "revoke an AdCP key, replacing it if it is the signing key",
    options: { kid: { flags: "--kid <kid>", description: "the key to revoke; by default the signing key" } },
    isAudited: true,
  },
} as const satisfies Definitions;

export const adcpCommandDefinitions = {
  ...callerCommandDefinitions,
  ...principalCommandDefinitions,
  ...signingKeyCommandDefinitions,
};
