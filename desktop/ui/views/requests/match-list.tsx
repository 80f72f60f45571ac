import { useSignal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { type ActionResult, callAction } from "../../call-action.ts";
import { AsyncFallback } from "../../components/async-fallback.tsx";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { Pagination } from "../../components/pagination.tsx";
import { TaskButton } from "../../components/task-button.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { inboxCounts } from "../../state/app-state.ts";
import { useAsync } from "../../state/use-async.ts";
import { useTask } from "../../state/use-task.ts";
import { HolderFailures } from "./holder-failures.tsx";
import { MatchItem } from "./match-item.tsx";

/** The saved matches of one wish, which is polled on mount, or of all wishes. Displayed matches are marked as read. */
export function MatchList({ wishId }: { wishId?: string }) {
  const { t } = useLocale();
  const container = useRef<HTMLDivElement>(null);
  const pageIndex = useSignal(0);
  const pollTask = useTask();
  const pollResult = useSignal<ActionResult<"pollMatches">>();
  const state = useAsync(() => callAction("listMatches", { wishId, pageIndex: pageIndex.value }));
  const page = state.value;
  // A match keeps its label until the list is unmounted.
  const newIds = useMemo(() => new Set<string>(), []);
  const unreadIds = page?.items.flatMap(({ id, isRead }) => (isRead ? [] : id)) ?? [];
  for (const id of unreadIds) newIds.add(id);

  const pollMatches = () =>
    pollTask.run(async () => {
      pollResult.value = undefined;
      const result = await callAction("pollMatches", { wishId });
      await state.reload();
      pollResult.value = result;
    });

  async function selectPage(index: number): Promise<void> {
    pageIndex.value = index;
    await state.reload();
    container.current?.scrollIntoView();
  }

  useEffect(() => void (wishId && pollMatches()), []);
  useEffect(() => void state.reload(), [inboxCounts.value.unreadMatchCount]);
  useEffect(() => {
    if (unreadIds.length > 0 && !document.hidden) callAction("markMatchesRead", { ids: unreadIds }).catch(() => {});
  }, [page]);

  if (!page) return <AsyncFallback state={state} />;
  const { failures = [], incompleteHosts = [] } = pollResult.value ?? {};
  const isEmpty = page.items.length === 0 && failures.length === 0 && !pollTask.error;
  return (
    <div ref={container} class="stack gap-small">
      <div class="row space-between">
        <p class="muted" role="status">
          {pollTask.isRunning
            ? t.requests.checking
            : isEmpty
              ? t.requests.noMatches
              : page.items.length > 0 && t.matches.order}
        </p>
        <TaskButton task={pollTask} onClick={pollMatches}>
          {t.matches.checkNow}
        </TaskButton>
      </div>
      <ErrorNotice error={pollTask.error} />
      <HolderFailures failures={failures} formatText={t.matches.pollFailed} />
      {incompleteHosts.map((host) => (
        <p key={host} class="muted">
          {host}: {t.requests.moreMatches}
        </p>
      ))}
      {page.items.length > 0 && (
        <ul class="list">
          {page.items.map((match) => (
            <MatchItem key={match.id} match={match} isNew={newIds.has(match.id)} isNested={wishId !== undefined} />
          ))}
        </ul>
      )}
      <Pagination page={page} onSelect={selectPage} />
    </div>
  );
}
