import { expect, it } from "vitest";
import { createLocale } from "../../../../desktop/ui/i18n/locale.ts";

it.each([
  [["sk-SK"], "sk", "Nič na vás nečaká"],
  [["de-AT", "cs", "sk"], "cs", "Nic na vás nečeká"],
  [["de-AT"], "en", "Nothing is waiting for you"],
])("createLocale(%j) selects %s", (languageTags, expectedLanguage, expectedText) => {
  const { language, t } = createLocale(languageTags);
  expect([language, t.choose.idle]).toEqual([expectedLanguage, expectedText]);
});
