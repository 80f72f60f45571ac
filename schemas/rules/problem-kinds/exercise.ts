import type { ProblemKind } from "./kind.ts";

/** Problems that only `isto check --exercise` finds, because a registry never calls a tool (§5). */
export const exerciseKinds = {
  "exercise-call-failed": {
    section: "§5.2",
    effect: "exercise",
    isExtension: true,
    summary: "A tool call failed.",
    fix: 'Answer each call with a result. For an unknown intentCode, return { "found": false }.',
  },
  "exercise-reply": {
    section: "§5.2",
    effect: "exercise",
    isExtension: true,
    summary: "A tool's result lacks a field, or has an unexpected value.",
    fix: "Return a JSON object: intentCode and consentUrl from publish; found and status from the other tools.",
  },
  "exercise-consent-url": {
    section: "§2.2",
    effect: "exercise",
    isExtension: true,
    summary: "The consent link is missing or outside the holder's domain, so agents do not show it.",
    fix: "Return consentUrl as an HTTPS URL on your host or under its domain. With --url, name that host with --host.",
  },
  "exercise-active-before-consent": {
    section: "§5.2",
    effect: "exercise",
    isExtension: true,
    summary: "A wish is active, or has matches, before the person has consented.",
    fix: "Keep the status awaiting_consent, with no matches, until the person agrees on the consent page.",
  },
  "exercise-not-withdrawn": {
    section: "§5.2",
    effect: "exercise",
    isExtension: true,
    summary: "A wish is still open, or has matches, after its withdrawal.",
    fix: "Set the status to withdrawn and stop matching. Delete the test wish manually.",
  },
} as const satisfies Record<string, ProblemKind>;
