import { useLayoutEffect, useRef } from "preact/hooks";
import { useLocale } from "../i18n/locale.ts";

export interface DialogAction {
  label: string;
  onSelect(): void;
}

interface ConfirmDialogProps {
  warning: string;
  actions: DialogAction[];
  /** Called whether or not an action was selected. */
  onClose(): void;
}

/** A native modal dialog, which restores the focus and cancels on Escape. */
export function ConfirmDialog({ warning, actions, onClose }: ConfirmDialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function handleClose(): void {
    onClose();
    actions.find(({ label }) => label === dialog.current?.returnValue)?.onSelect();
  }

  return (
    <dialog ref={dialog} class="card" aria-label={warning} onClose={handleClose}>
      <form method="dialog" class="stack">
        <p>{warning}</p>
        <div class={actions.length > 1 ? "stack gap-small" : "button-group"}>
          <button type="submit">{useLocale().t.cancel}</button>
          {actions.map(({ label }) => (
            <button key={label} type="submit" value={label} class="danger">
              {label}
            </button>
          ))}
        </div>
      </form>
    </dialog>
  );
}
