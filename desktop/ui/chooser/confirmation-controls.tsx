import type { Confirmation, Prompt } from "../../../resolver/selection/prompt.ts";
import { listRequiredConfirmations } from "../../../resolver/selection/required-confirmations.ts";
import { useLocale } from "../i18n/locale.ts";
import type { SelectionState } from "./selection-state.ts";

interface ConfirmationControlsProps {
  prompt: Pick<Prompt, "ambiguousNumbers" | "resendUrls">;
  state: SelectionState;
}

/** One checkbox for each confirmation that the selected holders require. All start unchecked. */
export function ConfirmationControls({ prompt, state: { selected, confirmations } }: ConfirmationControlsProps) {
  const { t, formatHosts } = useLocale();
  const { choose } = t;
  if (selected.value.length === 0) return null;
  const selectedUrls = selected.value.map(({ url }) => url);
  const resendOptions = selected.value.filter(({ url }) => prompt.resendUrls?.includes(url));
  const digits = [...new Set(prompt.ambiguousNumbers?.map(({ text }) => text))].join(" / ");
  const texts: Record<Confirmation, [warning: string, label: string]> = {
    "not-phone": [choose.notPhoneWarning, choose.notPhone(digits)],
    resend: [choose.resendWarning(formatHosts(resendOptions)), choose.resend],
  };

  function setConfirmed(confirmation: Confirmation, isChecked: boolean): void {
    const others = confirmations.value.filter((other) => other !== confirmation);
    confirmations.value = isChecked ? [...others, confirmation] : others;
  }

  return listRequiredConfirmations(prompt, selectedUrls).map((confirmation) => (
    <div key={confirmation} class="notice tone-warning">
      <p role="alert">{texts[confirmation][0]}</p>
      <label class="option">
        <input
          type="checkbox"
          checked={confirmations.value.includes(confirmation)}
          onChange={({ currentTarget }) => setConfirmed(confirmation, currentTarget.checked)}
        />
        {texts[confirmation][1]}
      </label>
    </div>
  ));
}
