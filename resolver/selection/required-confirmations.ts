import type { Confirmation, Prompt } from "./prompt.ts";

// Also used in browsers, so this module imports only types.

/** Returns the confirmations without which the wish must not be sent to `urls`, by default to any option. */
export function listRequiredConfirmations(
  { ambiguousNumbers = [], resendUrls = [] }: Pick<Prompt, "ambiguousNumbers" | "resendUrls">,
  urls: string[] = resendUrls,
): Confirmation[] {
  const confirmations: Confirmation[] = [];
  if (ambiguousNumbers.length > 0) confirmations.push("not-phone");
  if (urls.some((url) => resendUrls.includes(url))) confirmations.push("resend");
  return confirmations;
}

export function hasRequiredConfirmations(
  prompt: Pick<Prompt, "ambiguousNumbers" | "resendUrls">,
  { urls, confirm = [] }: { urls: string[]; confirm?: Confirmation[] },
): boolean {
  return listRequiredConfirmations(prompt, urls).every((confirmation) => confirm.includes(confirmation));
}
