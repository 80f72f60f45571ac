import { REMOVAL_CLASSES } from "../../../schemas/rules/removal-class.ts";
import type { AdminCommandDefinition } from "./admin-command.ts";

const HOST_ARGUMENT = { argumentNames: ["host"] } as const;
const HOST_LIST_ARGUMENT = { argumentNames: ["file"], acceptsHostList: true } as const;

const EXCLUSION_OPTIONS = {
  class: {
    flags: "--class <class>",
    description: "the public reason, shown on the host's page; unspecified by default",
    choices: REMOVAL_CLASSES,
  },
  dryRun: { flags: "--dry-run", description: "print the hosts that would be removed, and change nothing" },
} as const;

const RANGE_OPTIONS = {
  since: { flags: "--since <time>", description: "only from this ISO 8601 time, or for this duration, such as 24h" },
  limit: { flags: "--limit <count>", description: "only this many of the newest" },
} as const;

export const moderationCommandDefinitions = {
  explain: { summary: "print a host's state, problems, exclusion and audit entries", ...HOST_ARGUMENT },
  recheck: { summary: "check a host now", ...HOST_ARGUMENT, isAudited: true },
  remove: {
    summary: "remove a host and refuse its submissions",
    ...HOST_ARGUMENT,
    options: EXCLUSION_OPTIONS,
    isAudited: true,
  },
  block: {
    summary: "remove a domain with its subdomains, and refuse their submissions",
    ...HOST_ARGUMENT,
    options: EXCLUSION_OPTIONS,
    isAudited: true,
  },
  "block-file": {
    summary: "block each domain in a file",
    ...HOST_LIST_ARGUMENT,
    options: EXCLUSION_OPTIONS,
    isAudited: true,
  },
  reinstate: {
    summary: "undo remove or block, and list the removed hosts that pass",
    ...HOST_ARGUMENT,
    isAudited: true,
  },
  import: { summary: "check and list the hosts in a registry file or a list", ...HOST_LIST_ARGUMENT, isAudited: true },
  listings: { summary: "print the most recent listings, 50 by default", options: RANGE_OPTIONS },
  exclusions: { summary: "print the removed hosts and the blocked domains" },
  submissions: { summary: "print whether submissions are paused, and today's quota usage" },
  "pause-submissions": { summary: "refuse submissions of new hosts", isAudited: true },
  "resume-submissions": { summary: "undo pause-submissions", isAudited: true },
  "reset-quota": { summary: "reset today's submission counters", isAudited: true },
  trail: {
    summary: "print the audit log, also while the server is stopped",
    options: {
      action: { flags: "--action <name>", description: "only this action, such as block, start or change-setting" },
      by: { flags: "--by <actor>", description: "only this actor's entries" },
      subject: { flags: "--subject <name>", description: "only entries about this host, caller or setting" },
      ...RANGE_OPTIONS,
    },
  },
} as const satisfies Record<string, AdminCommandDefinition>;

export const registryCommandDefinitions = {
  pin: { summary: "print the registry's URL with its public keys, for clients to pin" },
  "log-key": { summary: "print the verifier key of the transparency log" },
  "delete-history": {
    summary: "after an appeal, delete a host's earlier entries, removal classes, verdicts and evidence",
    ...HOST_ARGUMENT,
    isAudited: true,
  },
  "add-key": { summary: "create the next signing key and add it to the pin", isAudited: true },
  "rotate-key": { summary: "sign with the next key, and delete the current one", isAudited: true },
  backup: {
    summary: "write the store, including private keys, to a new file",
    argumentNames: ["file"],
    isAudited: true,
  },
  keep: { summary: "on a mirror, list a host that upstream omits", ...HOST_ARGUMENT, isAudited: true },
  unkeep: { summary: "undo keep", ...HOST_ARGUMENT, isAudited: true },
  accept: { summary: "on a mirror, accept a quarantined list that drops most hosts", isAudited: true },
  sync: { summary: "on a mirror, read upstream and the peers now" },
} as const satisfies Record<string, AdminCommandDefinition>;
