import { useEffect } from "preact/hooks";
import type { IntentView } from "../../api/types.ts";
import { callAction } from "../call-action.ts";
import { useAsync } from "./use-async.ts";

/** Whether the holder has confirmed the status of an open intent since the view was opened or focused. */
export type Freshness = "current" | "checking" | "stale";

export interface CurrentIntent {
  intent: IntentView;
  freshness: Freshness;
  isDeleted: boolean;
  refresh(): Promise<void>;
}

/** Refreshes `snapshot` on mount, when it changes, and when the window regains focus, as after a consent page. */
export function useCurrentIntent(snapshot: IntentView): CurrentIntent {
  const { id, status } = snapshot;
  const { value, error, isLoading, reload } = useAsync(() => callAction("refreshIntent", { id }), {
    key: `${id} ${status}`,
  });
  // The owner of a `sending` snapshot replaces it when the send ends. Until then the store may have the previous attempt.
  const intent = (status !== "sending" && value?.intent) || snapshot;

  useEffect(() => {
    if (!intent.intentCode) return;
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  }, [intent.intentCode]);

  const openFreshness = isLoading ? "checking" : error || value?.isStale ? "stale" : "current";
  return {
    intent,
    freshness: intent.intentCode ? openFreshness : "current",
    isDeleted: value !== undefined && !value.intent,
    refresh: reload,
  };
}
