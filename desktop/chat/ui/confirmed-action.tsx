import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useClickGuard } from "../../ui/chooser/use-click-guard.ts";
import { ErrorNotice } from "../../ui/components/error-notice.tsx";
import { useLocale } from "../../ui/i18n/locale.ts";
import { useTask } from "../../ui/state/use-task.ts";

interface ConfirmedActionProps {
  label: string;
  warning: string;
  confirmLabel: string;
  execute(): Promise<unknown>;
}

/** A button for an irreversible action. It asks inline, because a modal dialog in a tall frame may be off screen. */
export function ConfirmedAction({ label, warning, confirmLabel, execute }: ConfirmedActionProps) {
  const { t } = useLocale();
  const task = useTask();
  const isConfirmationOpen = useSignal(false);
  const button = useRef<HTMLButtonElement>(null);

  function handleClose(isConfirmed: boolean): void {
    isConfirmationOpen.value = false;
    button.current?.focus();
    if (isConfirmed) task.run(execute);
  }

  return (
    <>
      <button
        ref={button}
        type="button"
        aria-expanded={isConfirmationOpen.value}
        aria-disabled={task.isRunning}
        onClick={() => (isConfirmationOpen.value = !task.isRunning)}
      >
        {task.isRunning ? t.loading : label}
      </button>
      {isConfirmationOpen.value && <Confirmation warning={warning} confirmLabel={confirmLabel} onClose={handleClose} />}
      <ErrorNotice error={task.error} />
    </>
  );
}

type ConfirmationProps = Pick<ConfirmedActionProps, "warning" | "confirmLabel"> & {
  onClose(isConfirmed: boolean): void;
};

function Confirmation({ warning, confirmLabel, onClose }: ConfirmationProps) {
  const isGuarded = useClickGuard();
  const cancelButton = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => cancelButton.current?.focus({ preventScroll: true }), []);
  return (
    <fieldset class={isGuarded ? "confirmation click-guard" : "confirmation"}>
      <legend>{warning}</legend>
      <div class="row">
        <button ref={cancelButton} type="button" onClick={() => onClose(false)}>
          {useLocale().t.cancel}
        </button>
        <button type="button" class="danger" onClick={() => onClose(true)}>
          {confirmLabel}
        </button>
      </div>
    </fieldset>
  );
}
