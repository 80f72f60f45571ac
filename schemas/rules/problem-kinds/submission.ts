import { limits } from "../limits.ts";
import type { ProblemKind } from "./kind.ts";

/** Reasons why a registry rejects a submission. */
export const submissionKinds = {
  withdrawn: {
    section: "§6.3",
    effect: "submission",
    summary: "The holder has withdrawn its listing.",
    fix: 'To be listed again, serve a descriptor with "listing": "requested".',
  },
  terms: {
    section: "§4.1",
    effect: "submission",
    summary: "The descriptor does not name this registry's terms.",
    fix: "Set registry.terms to the URL of this registry's terms.",
  },
  "no-server-passed": {
    section: "§4.3",
    effect: "submission",
    summary: "No server passed the check.",
    fix: 'Declare a server with "binding": "mcp" that passes §5.',
  },
  "bad-host": {
    section: "§4.2",
    effect: "submission",
    summary: "The submission names no usable host.",
    fix: 'Send the JSON body { "host": "www.example.com" }.',
  },
  excluded: {
    section: "§6.3",
    effect: "submission",
    summary: "The registry's operator has removed this host.",
    fix: "Write to the contact address in the registry's terms.",
  },
  "host-rate": {
    section: "§9.3",
    effect: "submission",
    summary: "This host was submitted less than 10 minutes ago.",
    fix: "Run isto check until it passes, and submit again after the wait.",
  },
  "daily-limit": {
    section: "§9.3",
    effect: "submission",
    summary: `The registry has reached its limit of ${limits.newHostsPerDay} submissions of new hosts for today.`,
    fix: "Submit again after midnight UTC.",
  },
  "client-limit": {
    section: "§9.3",
    effect: "submission",
    isExtension: true,
    summary: `${limits.failuresPerClientPerDay} submissions from your network have failed today.`,
    fix: "Run isto check until it passes, and submit again after midnight UTC.",
  },
  "lookup-limit": {
    section: "§9.3",
    effect: "submission",
    isExtension: true,
    summary: "Too many names submitted from your network in this hour do not resolve.",
    fix: "Check the spelling and the DNS records, and submit again in the next hour.",
  },
  "domain-failure-limit": {
    section: "§9.3",
    effect: "submission",
    isExtension: true,
    summary: `${limits.failuresPerDomainPerDay} submissions for this domain have failed today.`,
    fix: "Run isto check until it passes, and submit again after midnight UTC.",
  },
  "submissions-paused": {
    section: "§4.2",
    effect: "submission",
    isExtension: true,
    summary: "The registry's operator has paused submissions of new hosts.",
    fix: "Submit again later.",
  },
  "domain-limit": {
    section: "§9.3",
    effect: "submission",
    isExtension: true,
    summary: `${limits.listingsPerDomainPerDay} hosts of this domain were listed today.`,
    fix: "Submit again after midnight UTC.",
  },
  "registry-full": {
    section: "§3",
    effect: "non-conformant",
    isExtension: true,
    summary: `The entry would take the list past ${limits.registryEntries} entries or 64 MB.`,
    fix: "Shorten the descriptor, or write to the registry's operator.",
  },
  "submit-upstream": {
    section: "§4.2",
    effect: "submission",
    summary: "This registry is a mirror and takes no new hosts.",
    fix: "Submit the host to the upstream registry.",
  },
} as const satisfies Record<string, ProblemKind>;
