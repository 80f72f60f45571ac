import type { ComponentChildren } from "preact";
import type { TaskState } from "../state/use-task.ts";

interface TaskButtonProps {
  task: TaskState;
  class?: string;
  onClick(): unknown;
  children: ComponentChildren;
}

/** Inactive while `task` runs. `aria-disabled` keeps the focus on the button, which `disabled` would not. */
export function TaskButton({ task: { isRunning }, class: className, onClick, children }: TaskButtonProps) {
  return (
    <button type="button" class={className} aria-disabled={isRunning} onClick={() => isRunning || onClick()}>
      {children}
    </button>
  );
}
