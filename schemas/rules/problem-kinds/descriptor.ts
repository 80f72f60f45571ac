import { limits } from "../limits.ts";
import type { ProblemKind } from "./kind.ts";

/** Problems in a descriptor. */
export const descriptorKinds = {
  "content-type": {
    section: "§2.1",
    effect: "non-conformant",
    summary: "The descriptor is not served as JSON.",
    fix: "Serve it with Content-Type: application/json.",
  },
  "not-json": {
    section: "§2.1",
    effect: "non-conformant",
    summary: "The descriptor is not valid JSON.",
    fix: "Make it plain JSON, with no comments or trailing commas.",
  },
  "not-utf-8": {
    section: "§2.1",
    effect: "non-conformant",
    isExtension: true,
    summary: "The descriptor is not UTF-8 text.",
    fix: "Save the file as UTF-8, and check its accented letters.",
  },
  "descriptor-invalid": {
    section: "§2",
    effect: "non-conformant",
    summary: "The descriptor does not match its schema.",
    fix: "Correct the field that the pointer names.",
  },
  "server-url": {
    section: "§2.2",
    effect: "non-conformant",
    summary: "A server's url is not an HTTPS URL on port 443 of a domain name.",
    fix: "Use a URL such as https://www.example.com/mcp, with no port, user or password.",
  },
  "out-of-scope": {
    section: "§2.2",
    effect: "non-conformant",
    summary: "A server's url is outside the holder's domain.",
    fix: "Move the server under this host's domain, or list it in its own domain's descriptor.",
  },
  "duplicate-url": {
    section: "§2.1",
    effect: "non-conformant",
    summary: "Two servers have the same url.",
    fix: "Declare the server once, with all its countries and categories.",
  },
  "too-many-servers": {
    section: "§2",
    effect: "non-conformant",
    isExtension: true,
    summary: `The descriptor has more than ${limits.serversPerDescriptor} servers.`,
    fix: "Declare fewer: one server may serve many countries and categories.",
  },
  "too-long": {
    section: "§2",
    effect: "non-conformant",
    isExtension: true,
    summary: "A url or category in the descriptor is too long.",
    fix: `Keep a url within ${limits.urlLength} characters and a category within ${limits.nameLength}.`,
  },
  "listing-not-requested": {
    section: "§4.1",
    effect: "non-conformant",
    summary: "The descriptor does not request a listing.",
    fix: 'Set "registry": { "listing": "requested", "terms": "<terms URL>" }.',
  },
  "personal-contact": {
    section: "§2.3",
    effect: "warning",
    summary: "The contact looks like a person's address, and it will be published.",
    fix: "Use a role address such as info@.",
  },
  "unlikely-code": {
    section: "§2",
    effect: "warning",
    isExtension: true,
    summary: "A country code, language code or binding is probably a typo.",
    fix: "Use ISO codes: GB and not UK, cs and not cz.",
  },
  "no-consent-link": {
    section: "§5.2",
    effect: "warning",
    isExtension: true,
    summary: "The server does not declare consent-link, so no wish is sent to it.",
    fix: 'Add "consent-link" to its profiles.',
  },
  "host-unknown": {
    section: "§2.2",
    effect: "warning",
    isExtension: true,
    summary: "The file's host is not known, so its servers were only checked to share a domain.",
    fix: "Specify the host with --host.",
  },
} as const satisfies Record<string, ProblemKind>;
