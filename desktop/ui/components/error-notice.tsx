import type { ApiError } from "../../api/types.ts";
import type { Messages } from "../i18n/en.ts";
import { useLocale } from "../i18n/locale.ts";

/** Returns undefined for an error whose code has no translation. */
export function translateError({ errors }: Messages, { code = "" }: ApiError): string | undefined {
  return Object.hasOwn(errors, code) ? errors[code as keyof typeof errors] : undefined;
}

/** Shows the translated error with collapsed details, or the English message if there is no translation. */
export function ErrorNotice({ error }: { error?: ApiError }) {
  const { t } = useLocale();
  if (!error) return null;
  const translation = translateError(t, error);
  return (
    <div class="notice tone-error" role="alert">
      <p>{translation ?? t.errors.other}</p>
      {translation ? <ErrorDetails error={error} /> : <p lang="en">{error.message}</p>}
    </div>
  );
}

export function ErrorDetails({ error: { message, holderSays } }: { error: ApiError }) {
  const { t } = useLocale();
  return (
    <details class="error-details">
      <summary>{t.details}</summary>
      <p lang="en">{message}</p>
      {holderSays && (
        <p>
          {t.holderSays}: <q>{holderSays}</q>
        </p>
      )}
    </details>
  );
}
