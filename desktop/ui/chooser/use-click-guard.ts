import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

const GUARD_DURATION_MS = 600;

/**
 * True for GUARD_DURATION_MS after mounting, a visibility change or a change of `key`. The form ignores pointer
 * events during that time. A click needs its press and release on one element, so one begun then has no effect.
 */
export function useClickGuard(key?: number): boolean {
  const isActive = useSignal(true);
  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const restartTimer = (): void => {
      isActive.value = true;
      clearTimeout(timer);
      timer = setTimeout(() => (isActive.value = false), GUARD_DURATION_MS);
    };
    restartTimer();
    document.addEventListener("visibilitychange", restartTimer);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", restartTimer);
    };
  }, [key]);
  return isActive.value;
}
