import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { ApiError } from "../../api/types.ts";

export interface AsyncState<Value> {
  /** The last value loaded for the current key. It remains during a reload. */
  value?: Value;
  error?: ApiError;
  isLoading: boolean;
  reload(): Promise<void>;
}

interface AsyncOptions {
  /** Identifies the inputs of `load`. A result for a previous key is never returned. */
  key?: string;
  /** Reloads at this interval while the page is visible. */
  intervalMs?: number;
}

export function useAsync<Value>(load: () => Promise<Value>, { key = "", intervalMs }: AsyncOptions = {}) {
  const state = useSignal<Omit<AsyncState<Value>, "reload"> & { key?: string }>({ isLoading: true });
  const latest = useRef({ load, key, requestCount: 0 }).current;
  Object.assign(latest, { load, key });

  async function reload(): Promise<void> {
    const requestNumber = ++latest.requestCount;
    const requestKey = latest.key;
    state.value = { ...state.peek(), error: undefined, isLoading: true };
    const result = await latest.load().then(
      (value) => ({ value }),
      (error) => ({ error }),
    );
    if (requestNumber === latest.requestCount) state.value = { ...result, key: requestKey, isLoading: false };
  }

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let isDisposed = false;
    const runPollStep = async (shouldLoad: boolean): Promise<void> => {
      if (shouldLoad) await reload();
      if (intervalMs && !isDisposed) timer = setTimeout(() => runPollStep(!document.hidden), intervalMs);
    };
    runPollStep(true);
    return () => {
      isDisposed = true;
      clearTimeout(timer);
    };
  }, [key, intervalMs]);

  const result: AsyncState<Value> = state.value.key === key ? { ...state.value, reload } : { isLoading: true, reload };
  return result;
}
