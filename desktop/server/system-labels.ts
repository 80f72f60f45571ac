import { getPrimarySubtag } from "../../schemas/rules/language-tags.ts";

export const APP_NAME = "Isto";

// A notification can appear on a locked screen, so it never contains a wish, an offer or a holder's name.
const en = {
  open: "Open",
  quit: "Quit",
  promptOpen: "A request is waiting for your choice.",
  matches: "You have new matches.",
  "holder-listed": "There is now a portal for a request that you kept.",
};
const LABELS: Record<string, typeof en> = {
  en,
  sk: {
    open: "Otvoriť",
    quit: "Ukončiť",
    promptOpen: "Požiadavka čaká na váš výber.",
    matches: "Máte nové ponuky.",
    "holder-listed": "Pre váš odložený dopyt už existuje portál.",
  },
  cs: {
    open: "Otevřít",
    quit: "Ukončit",
    promptOpen: "Požadavek čeká na váš výběr.",
    matches: "Máte nové nabídky.",
    "holder-listed": "Pro vaši odloženou poptávku už existuje portál.",
  },
};

/** Returns the tray and notification labels in the first supported language of `languageTags`. */
export function getSystemLabels(languageTags: string[]): typeof en {
  return languageTags.map((tag) => LABELS[getPrimarySubtag(tag)]).find(Boolean) ?? en;
}
