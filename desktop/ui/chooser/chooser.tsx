import type { ComponentChildren, ComponentType } from "preact";
import type { Answer, Prompt } from "../../../resolver/selection/prompt.ts";
import { hasRequiredConfirmations } from "../../../resolver/selection/required-confirmations.ts";
import { WishSummary } from "../components/wish-summary.tsx";
import { useLocale } from "../i18n/locale.ts";
import { ConfirmationControls } from "./confirmation-controls.tsx";
import { formatSubmitLabel } from "./format-submit-label.ts";
import { HolderList } from "./holder-list.tsx";
import type { SelectionState } from "./selection-state.ts";
import { SelectionSummary } from "./selection-summary.tsx";
import { useClickGuard } from "./use-click-guard.ts";

interface ChooserProps {
  prompt: Prompt;
  state: SelectionState;
  /** Called with undefined if the person cancels. */
  onAnswer(answer: Answer | undefined): void;
  /** The host decides the heading's level and whether it takes the focus. */
  Heading: ComponentType<{ children: string }> | "h2";
  /** A change restarts the click guard. */
  clickGuardKey?: number;
  /** Rendered above the buttons. */
  children?: ComponentChildren;
}

/** Displays a prompt and emits the answer. It performs no I/O, so any host can render it. */
export function Chooser({ prompt, state, onAnswer, Heading, clickGuardKey, children }: ChooserProps) {
  const { t, formatHosts } = useLocale();
  const {
    query,
    purpose,
    wish,
    ambiguousNumbers,
    rows,
    canRemember,
    replaces,
    maxSelectionCount: maxCount = 1,
  } = prompt;
  const isGuarded = useClickGuard(clickGuardKey);
  const options = state.selected.value;
  const previousOptions = rows.flatMap((row) => row.options).filter(({ url }) => replaces?.urls.includes(url));
  const answer = buildAnswer(prompt, state);

  function submitAnswer(event: Event): void {
    event.preventDefault();
    if (answer) onAnswer(answer);
  }

  /** If a confirmation is required, this only selects the holders. */
  function submitPreviousOptions(): void {
    state.setSelected(previousOptions.slice(0, maxCount));
    const previousAnswer = buildAnswer(prompt, state);
    if (previousAnswer) onAnswer(previousAnswer);
  }

  return (
    <form class={isGuarded ? "chooser stack click-guard" : "chooser stack"} onSubmit={submitAnswer}>
      <div>
        <Heading>{t.choose.titles[purpose]}</Heading>
        <p class="subtitle">{maxCount > 1 ? t.choose.subtitleMultiple(maxCount) : t.choose.subtitle}</p>
      </div>
      {wish && <WishSummary wish={wish} query={query} ambiguousNumbers={ambiguousNumbers} />}
      {replaces && (
        <p class="muted">
          {t.choose.replaces}: <q>{replaces.wish.statement}</q>
          {previousOptions.length > 0 && ` (${formatHosts(previousOptions)})`}. {t.choose.replacesText}
        </p>
      )}
      <HolderList rows={rows} state={state} maxCount={maxCount} />
      <div class="action-bar">
        {children}
        <ConfirmationControls prompt={prompt} state={state} />
        <SelectionSummary options={options} maxCount={maxCount} />
        {canRemember && <RememberOptions prompt={prompt} state={state} />}
        <div class="button-group">
          <button type="button" onClick={() => onAnswer(undefined)}>
            {t.cancel}
          </button>
          {options.length === 0 && previousOptions.length > 0 ? (
            <button key="previous" type="button" class="primary" onClick={submitPreviousOptions}>
              {t.choose.sendToPrevious}
            </button>
          ) : (
            <button type="submit" class="primary" disabled={!answer}>
              {formatSubmitLabel(t, options, purpose)}
            </button>
          )}
        </div>
      </div>
    </form>
  );
}

/** Returns undefined until a holder is selected and every required confirmation is given. */
function buildAnswer(prompt: Prompt, { selected, confirmations, remember }: SelectionState): Answer | undefined {
  const urls = selected.value.map(({ url }) => url);
  const confirm = confirmations.value;
  if (urls.length === 0 || !hasRequiredConfirmations(prompt, { urls, confirm })) return undefined;
  return { ...(urls.length > 1 ? { urls } : { url: urls[0] }), remember: remember.value, confirm };
}

function RememberOptions({ prompt, state: { remember } }: Pick<ChooserProps, "prompt" | "state">) {
  const { t, formatScope } = useLocale();
  // One preference covers every purpose, which a person who is only searching would not assume.
  const formatAlways = prompt.purpose === "publish" ? t.choose.always : t.choose.alwaysIncludingPublish;
  return (
    <fieldset class="row remember-options">
      <legend class="visually-hidden">{t.choose.remember}</legend>
      {[false, true].map((isAlways) => (
        <label key={isAlways} class="option">
          <input
            type="radio"
            name="remember"
            checked={remember.value === isAlways}
            onChange={() => (remember.value = isAlways)}
          />
          {isAlways ? formatAlways(formatScope(prompt.query)) : t.choose.once}
        </label>
      ))}
    </fieldset>
  );
}
