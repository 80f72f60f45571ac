import { type Signal, signal } from "@preact/signals";
import type { Confirmation, PromptOption } from "../../../resolver/selection/prompt.ts";

/** The person's input for one list of holders. The owner keeps it so that it survives unmounting. */
export interface SelectionState {
  searchText: Signal<string>;
  pageCount: Signal<number>;
  selected: Signal<PromptOption[]>;
  confirmations: Signal<Confirmation[]>;
  remember: Signal<boolean>;
  isSelected(option: PromptOption): boolean;
  /** Also clears `resend`, which applies only to the holders for which it was confirmed. */
  setSelected(options: PromptOption[]): void;
}

export function createSelectionState(): SelectionState {
  const selected = signal<PromptOption[]>([]);
  const confirmations = signal<Confirmation[]>([]);
  return {
    searchText: signal(""),
    pageCount: signal(1),
    selected,
    confirmations,
    remember: signal(false),
    isSelected: (option) => selected.value.some(({ url }) => url === option.url),
    setSelected(options) {
      selected.value = options;
      confirmations.value = confirmations.value.filter((confirmation) => confirmation !== "resend");
    },
  };
}
