import { useLocale } from "../../ui/i18n/locale.ts";

// The texts that only the chat view has. The data may be on a server, so none of them says "this computer".

const en = {
  elsewhere: "Choose in the window or form that has opened",
  notSent: (host: string) => `Not sent to ${host}`,
  noRecord: (host: string) => `Nothing is saved about ${host}. Ask your assistant.`,
  showOffers: "I have chosen a portal. Show me its offers.",
  linkDeclined: "The link was not opened. You can copy it into your browser:",
  deferred: "Not sent yet. It is kept until you choose a portal for it.",
  delete: "Delete",
  data: "Your data",
  export: "Export",
  copyExport: "The chat app saved no file. You can copy your data from here:",
  erase: "Erase everything",
  eraseWarning:
    "Your open requests are withdrawn, and all that Isto has saved for you is deleted. This can’t be undone.",
  eraseConfirm: "Yes, erase",
  erased: "Your data has been erased.",
  notWithdrawn: "These portals could not be told and may still have a request. Note the codes and contact them:",
};

const sk: typeof en = {
  elsewhere: "Vyberte si v okne alebo vo formulári, ktorý sa otvoril",
  notSent: (host) => `Neodoslané na ${host}`,
  noRecord: (host) => `O ${host} nie je nič uložené. Opýtajte sa asistenta.`,
  showOffers: "Portál je vybraný. Ukáž mi jeho ponuky.",
  linkDeclined: "Odkaz sa neotvoril. Môžete si ho skopírovať do prehliadača:",
  deferred: "Zatiaľ neodoslaný. Zostane uložený, kým preň nevyberiete portál.",
  delete: "Vymazať",
  data: "Vaše údaje",
  export: "Exportovať",
  copyExport: "Četová aplikácia súbor neuložila. Údaje si môžete skopírovať odtiaľto:",
  erase: "Vymazať všetko",
  eraseWarning: "Otvorené dopyty sa stiahnu a všetko, čo pre vás Isto uložilo, sa vymaže. Nedá sa to vrátiť.",
  eraseConfirm: "Áno, vymazať",
  erased: "Vaše údaje sú vymazané.",
  notWithdrawn: "Týmto portálom sa to nepodarilo oznámiť a dopyt môžu stále mať. Zapíšte si kódy a kontaktujte ich:",
};

const cs: typeof en = {
  elsewhere: "Vyberte si v okně nebo ve formuláři, který se otevřel",
  notSent: (host) => `Neodesláno na ${host}`,
  noRecord: (host) => `O ${host} není nic uloženo. Zeptejte se asistenta.`,
  showOffers: "Portál je vybraný. Ukaž mi jeho nabídky.",
  linkDeclined: "Odkaz se neotevřel. Můžete si ho zkopírovat do prohlížeče:",
  deferred: "Zatím neodeslaná. Zůstane uložená, dokud pro ni nevyberete portál.",
  delete: "Smazat",
  data: "Vaše údaje",
  export: "Exportovat",
  copyExport: "Chatovací aplikace soubor neuložila. Údaje si můžete zkopírovat odsud:",
  erase: "Vymazat vše",
  eraseWarning: "Otevřené poptávky se stáhnou a vše, co pro vás Isto uložilo, se vymaže. Nelze to vrátit.",
  eraseConfirm: "Ano, vymazat",
  erased: "Vaše údaje jsou vymazané.",
  notWithdrawn: "Těmto portálům se to nepodařilo oznámit a poptávku mohou stále mít. Zapište si kódy a kontaktujte je:",
};

const MESSAGES = new Map(Object.entries({ en, sk, cs }));

export function useChatMessages(): typeof en {
  return MESSAGES.get(useLocale().language) ?? en;
}
