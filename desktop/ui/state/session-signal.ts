import { type Signal, signal } from "@preact/signals";

const resetCallbacks: (() => void)[] = [];

/** A signal that survives a reload of this tab. Keys need no version: each run of the server has its own prefix. */
export function createSessionSignal<Value>(name: string, initialValue: Value): Signal<Value> {
  const key = `${location.pathname}${name}`;
  const storedText = sessionStorage.getItem(key);
  const state = signal<Value>(storedText === null ? initialValue : JSON.parse(storedText));
  state.subscribe((value) => sessionStorage.setItem(key, JSON.stringify(value)));
  resetCallbacks.push(() => (state.value = initialValue));
  return state;
}

export function resetSessionSignals(): void {
  for (const resetSignal of resetCallbacks) resetSignal();
}
