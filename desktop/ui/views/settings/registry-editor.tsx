import { useSignal } from "@preact/signals";
import type { Settings } from "../../../../resolver/cache/settings.ts";
import type { RegistryTestResult } from "../../../api/actions.ts";
import { type ActionResult, callAction } from "../../call-action.ts";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { Field } from "../../components/field.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useTask } from "../../state/use-task.ts";

function toFormValues({ registries, quorum }: Settings) {
  return { addresses: registries.join("\n"), quorum: String(quorum) };
}

export function RegistryEditor({ saved, onChange }: { saved: Settings; onChange(): Promise<void> }) {
  const { settings: messages } = useLocale().t;
  const task = useTask();
  const values = useSignal(toFormValues(saved));
  const lastSave = useSignal<ActionResult<"saveRegistries"> & { values: object }>();
  // The result is displayed only until the person edits the form.
  const isResultCurrent = !task.isRunning && !task.error && lastSave.value?.values === values.value;
  const saveResult = isResultCurrent ? lastSave.value : undefined;

  async function saveRegistries(ignoreUnreadable: boolean): Promise<void> {
    const submittedValues = values.value;
    const registries = submittedValues.addresses.split(/\s+/).filter(Boolean);
    const input = { registries, quorum: Number(submittedValues.quorum), ignoreUnreadable };
    lastSave.value = { ...(await callAction("saveRegistries", input)), values: submittedValues };
    await onChange();
  }

  async function resetRegistries(): Promise<void> {
    values.value = toFormValues(await callAction("resetRegistries"));
    lastSave.value = { isSaved: true, results: [], values: values.value };
    await onChange();
  }

  function submitForm(event: Event): void {
    event.preventDefault();
    task.run(() => saveRegistries(false));
  }

  return (
    <details>
      <summary>{messages.change}</summary>
      <form class="card stack" onSubmit={submitForm}>
        <Field
          label={messages.addresses}
          hint={messages.addressesHint}
          value={values.value.addresses}
          onChange={(addresses) => (values.value = { ...values.value, addresses })}
        >
          {(controlProps) => <textarea {...controlProps} required rows={3} spellcheck={false} />}
        </Field>
        <Field
          label={messages.quorum}
          value={values.value.quorum}
          onChange={(quorum) => (values.value = { ...values.value, quorum })}
        >
          {(controlProps) => <input {...controlProps} required type="number" min={1} />}
        </Field>
        <ErrorNotice error={task.error} />
        {saveResult?.results.map((result) => (
          <TestResult key={result.address} {...result} />
        ))}
        <div class="row">
          <button type="submit" class="primary" aria-disabled={task.isRunning}>
            {task.isRunning ? messages.testing : messages.save}
          </button>
          {saveResult && !saveResult.isSaved && (
            <button type="button" onClick={() => task.run(() => saveRegistries(true))}>
              {messages.saveAnyway}
            </button>
          )}
          <button type="button" aria-disabled={task.isRunning} onClick={() => task.run(resetRegistries)}>
            {messages.reset}
          </button>
          <p class="muted" role="status">
            {saveResult && (saveResult.isSaved ? messages.saved : messages.notSaved)}
          </p>
        </div>
      </form>
    </details>
  );
}

function TestResult({ address, error }: RegistryTestResult) {
  const { settings } = useLocale().t;
  return (
    <div class={error ? "notice tone-error" : "notice tone-success"}>
      <p>
        <strong>{error ? settings.testFailed : settings.testPassed}:</strong> {address}
      </p>
      {error && <p lang="en">{error.message}</p>}
    </div>
  );
}
