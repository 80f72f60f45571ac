import { useSignal } from "@preact/signals";
import type { ErasureResult } from "../../../../resolver/intents/types.ts";
import { callAction } from "../../call-action.ts";
import { ConfirmDialog } from "../../components/confirm-dialog.tsx";
import { ErrorDetails, ErrorNotice } from "../../components/error-notice.tsx";
import { TaskButton } from "../../components/task-button.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { resetSessionSignals } from "../../state/session-signal.ts";
import { useTask } from "../../state/use-task.ts";

export function PersonalDataControls({ onChange }: { onChange(): Promise<void> }) {
  const { personalData } = useLocale().t;
  const task = useTask();
  const isDialogOpen = useSignal(false);
  const erasure = useSignal<ErasureResult>();

  const createEraseAction = (label: string, withdraw: boolean) => ({
    label,
    onSelect: () =>
      task.run(async () => {
        erasure.value = await callAction("eraseData", { withdraw });
        resetSessionSignals();
        await onChange();
      }),
  });

  return (
    <>
      <div class="row">
        <TaskButton task={task} onClick={() => task.run(downloadExport)}>
          {personalData.export}
        </TaskButton>
        <TaskButton task={task} class="danger" onClick={() => (isDialogOpen.value = true)}>
          {personalData.erase}
        </TaskButton>
      </div>
      {isDialogOpen.value && (
        <ConfirmDialog
          warning={personalData.eraseWarning}
          actions={[
            createEraseAction(personalData.withdrawAndErase, true),
            createEraseAction(personalData.eraseOnly, false),
          ]}
          onClose={() => (isDialogOpen.value = false)}
        />
      )}
      <ErrorNotice error={task.error} />
      <div class="stack gap-small" role="status">
        {task.isRunning ? (
          <p class="muted">{personalData.working}</p>
        ) : (
          erasure.value && <ErasureReport {...erasure.value} />
        )}
      </div>
    </>
  );
}

async function downloadExport(): Promise<void> {
  const data = await callAction("exportData");
  const href = URL.createObjectURL(new Blob([`${JSON.stringify(data, null, 2)}\n`], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `isto-${data.exportedAt.slice(0, 10)}.json` }).click();
  URL.revokeObjectURL(href);
}

function ErasureReport({ withdrawnCount, notWithdrawn }: ErasureResult) {
  const { personalData } = useLocale().t;
  return (
    <>
      <p class="notice tone-success">{personalData.erased(withdrawnCount)}</p>
      {notWithdrawn.map(({ holder, holderCode, reason }, index) => (
        <div key={index} class="notice tone-warning">
          <p>{personalData.notWithdrawn(holder.host)}</p>
          {holderCode !== undefined && (
            <p>
              {personalData.code}: <bdi>{holderCode}</bdi>
            </p>
          )}
          <ErrorDetails error={{ message: reason }} />
        </div>
      ))}
    </>
  );
}
