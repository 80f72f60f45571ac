import { type Signal, useSignal } from "@preact/signals";
import type { ApiError } from "../../api/types.ts";

export interface TaskState {
  isRunning: boolean;
  error?: ApiError;
}

export interface Task extends TaskState {
  /** Does nothing while a previous operation is running. */
  run(operation: () => Promise<unknown>): Promise<void>;
}

export function useTask(): Task {
  return toTask(useSignal<TaskState>({ isRunning: false }));
}

/** For a task whose state outlives a component. */
export function toTask(state: Signal<TaskState>): Task {
  return {
    ...state.value,
    async run(operation) {
      if (state.peek().isRunning) return;
      state.value = { isRunning: true };
      state.value = await operation().then(
        () => ({ isRunning: false }),
        (error) => ({ isRunning: false, error }),
      );
    },
  };
}
