import { useLayoutEffect, useRef } from "preact/hooks";
import type { WishView } from "../../../api/types.ts";
import { callAction } from "../../call-action.ts";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { createSessionSignal } from "../../state/session-signal.ts";
import { useTask } from "../../state/use-task.ts";
import { EMPTY_DRAFT, toDraft, toWish } from "../../wish-form/draft.ts";
import { WishFields } from "../../wish-form/wish-fields.tsx";

const draft = createSessionSignal("edit-draft", EMPTY_DRAFT);
/** After submitting, the form is closed and `wishId` remains, so that cancelling the prompt does not lose the draft. */
const editTarget = createSessionSignal("edit-target", { wishId: "", isOpen: false });

export function isEditing({ id }: WishView): boolean {
  return editTarget.value.isOpen && editTarget.value.wishId === id;
}

export function startEditing({ id, wish }: WishView): void {
  if (editTarget.value.wishId !== id) draft.value = toDraft(wish);
  editTarget.value = { wishId: id, isOpen: true };
}

export function discardEdit({ id }: WishView): void {
  if (editTarget.value.wishId !== id) return;
  draft.value = EMPTY_DRAFT;
  editTarget.value = { wishId: "", isOpen: false };
}

export function EditForm({ wishView }: { wishView: WishView }) {
  const { t } = useLocale();
  const { id, query } = wishView;
  const task = useTask();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector("textarea")?.focus(), []);

  function submitForm(event: Event): void {
    event.preventDefault();
    task.run(async () => {
      await callAction("editWish", { id, wish: toWish(draft.value, query) });
      editTarget.value = { wishId: id, isOpen: false };
    });
  }

  return (
    <form ref={form} class="stack gap-small" onSubmit={submitForm}>
      <WishFields query={query} draft={draft} />
      <ErrorNotice error={task.error} />
      <div class="button-group">
        <button type="button" onClick={() => discardEdit(wishView)}>
          {t.cancel}
        </button>
        <button type="submit" class="primary" aria-disabled={task.isRunning}>
          {t.requests.review}
        </button>
      </div>
    </form>
  );
}
