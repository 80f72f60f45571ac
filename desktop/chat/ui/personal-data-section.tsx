import { useSignal } from "@preact/signals";
import type { ErasureResult } from "../../../resolver/intents/types.ts";
import { ErrorNotice } from "../../ui/components/error-notice.tsx";
import { useTask } from "../../ui/state/use-task.ts";
import { runCommand, runQuery } from "./call-proxy.ts";
import { ConfirmedAction } from "./confirmed-action.tsx";
import { hostCapabilities, sendRequest } from "./host-connection.ts";
import { useChatMessages } from "./messages.ts";

const EXPORT_URI = "file:///isto-data.json";

export function PersonalDataSection({ onErased }: { onErased(): Promise<void> }) {
  const messages = useChatMessages();
  const exportTask = useTask();
  /** The export, if the host did not save it as a file. */
  const exportedText = useSignal<string>();
  const erasure = useSignal<ErasureResult>();

  async function exportData(): Promise<void> {
    const text = JSON.stringify(await runQuery("exportData", {}), null, 2);
    const contents = [{ type: "resource", resource: { uri: EXPORT_URI, mimeType: "application/json", text } }];
    if (!hostCapabilities.value.downloadFile) exportedText.value = text;
    else await sendRequest("ui/download-file", { contents }).catch(() => (exportedText.value = text));
  }

  async function eraseData(): Promise<void> {
    erasure.value = await runCommand("eraseData", {});
    exportedText.value = undefined;
    await onErased();
  }

  return (
    <section class="stack gap-small">
      <h2>{messages.data}</h2>
      <div class="row">
        <button
          type="button"
          aria-disabled={exportTask.isRunning}
          onClick={({ detail: clickCount }) => clickCount > 1 || exportTask.run(exportData)}
        >
          {messages.export}
        </button>
        <ConfirmedAction
          label={messages.erase}
          warning={messages.eraseWarning}
          confirmLabel={messages.eraseConfirm}
          execute={eraseData}
        />
      </div>
      <ErrorNotice error={exportTask.error} />
      {exportedText.value && (
        <label class="field">
          {messages.copyExport}
          <textarea readOnly rows={8} value={exportedText.value} onFocus={(event) => event.currentTarget.select()} />
        </label>
      )}
      <div role="status">{erasure.value && <ErasureNotice {...erasure.value} />}</div>
    </section>
  );
}

function ErasureNotice({ notWithdrawn }: ErasureResult) {
  const messages = useChatMessages();
  if (notWithdrawn.length === 0) return <p class="notice tone-success">{messages.erased}</p>;
  return (
    <div class="notice tone-warning stack gap-small">
      <p>
        {messages.erased} {messages.notWithdrawn}
      </p>
      <ul>
        {notWithdrawn.map(({ holder, holderCode }, index) => (
          <li key={index}>
            <strong>{holder.host}</strong> <span class="copyable">{holderCode}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
