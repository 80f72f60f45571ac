import type { DeclaredServer, Descriptor } from "../../schemas/json/generated/holder-descriptor.ts";
import { suggestCountryCode, suggestLanguageCode } from "../../schemas/rules/code-corrections.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK } from "../../schemas/rules/protocol.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";

const FREE_MAIL_DOMAIN =
  /@(gmail|outlook|hotmail|yahoo|icloud|proton|protonmail|gmx|seznam|centrum|azet|zoznam)\.[a-z.]+$/;
const FIRST_AND_LAST_NAME = /^(mailto:)?\p{L}+[._]\p{L}{2,}\d*@/u;
const ROLE_MAILBOX =
  /^[^@]*(info|contact|kontakt|support|podpora|office|admin|hello|help|sales|obchod|service|servis|team|intent|registry|legal|privacy)/;

/** Finds values that are valid but probably unintended. */
export function findDescriptorWarnings({ operator, servers }: Descriptor): Problem[] {
  const warnings = servers.flatMap((server, index) => [...findServerWarnings(server, `/servers/${index}`)]);
  if (isPersonalAddress(operator.contact))
    warnings.unshift(createProblem("personal-contact", { pointer: "/operator/contact" }));
  return warnings;
}

function isPersonalAddress(contact: string): boolean {
  const address = sanitizeText(contact).toLowerCase();
  return (FIRST_AND_LAST_NAME.test(address) || FREE_MAIL_DOMAIN.test(address)) && !ROLE_MAILBOX.test(address);
}

function* findServerWarnings(server: DeclaredServer, pointer: string): Iterable<Problem> {
  // Any other binding is valid and is not checked, so a misspelling would silently hide the server.
  const binding = sanitizeText(server.binding).toLowerCase();
  if (binding !== "mcp" && /mcp|streamable/.test(binding.normalize("NFKC"))) {
    yield* findTypoWarnings(server.binding, "mcp", `${pointer}/binding`);
  }
  for (const [index, country] of server.countries.entries()) {
    yield* findTypoWarnings(country, suggestCountryCode(country), `${pointer}/countries/${index}`);
  }
  for (const [index, language] of server.languages.entries()) {
    yield* findTypoWarnings(language, suggestLanguageCode(language), `${pointer}/languages/${index}`);
  }
  if (!server.profiles.some((profile) => sanitizeText(profile).toLowerCase() === CONSENT_LINK)) {
    yield createProblem("no-consent-link", { pointer: `${pointer}/profiles` });
  }
}

function* findTypoWarnings(code: string, suggestedCode: string | undefined, pointer: string): Iterable<Problem> {
  if (!suggestedCode) return;
  yield createProblem("unlikely-code", {
    pointer,
    message: `No agent will ask for ${quoteText(code)}.`,
    fix: `Write "${suggestedCode}".`,
  });
}
