import type { Timeline, TimelineEvent } from "../../services/timeline/load-timeline.ts";
import { Notice, Time } from "./components.tsx";
import { EventDetails, getEventLabel } from "./event-details.tsx";
import type { Page } from "./layout.tsx";
import { getChangesPath, getFeedPath, getHostPath } from "./paths.ts";

/** The recent changes of `host`, or of the whole registry. */
export function buildChangesPage(timeline: Timeline, host: string | undefined): Page {
  const content = (
    <>
      {host && (
        <p>
          <a href={getHostPath(host)}>Current status of {host}</a>
        </p>
      )}
      <TimelineSection timeline={timeline} host={host} />
    </>
  );
  return { title: host ? `Changes of ${host}` : "Recent changes", content, feedPath: getFeedPath(host) };
}

/** `timeline` is undefined if the store could not be read. */
export function TimelineSection({ timeline, host }: { timeline: Timeline | undefined; host: string | undefined }) {
  return (
    <section>
      <h2>Timeline</h2>
      <p class="muted small">
        From this registry's append-only log, newest first. Follow it in a feed reader, with no account:{" "}
        <a href={getFeedPath(host)}>Atom feed</a>.
      </p>
      {timeline ? (
        <EventList {...timeline} host={host} />
      ) : (
        <Notice severity="warning">We can't read the timeline at the moment. Try again later.</Notice>
      )}
    </section>
  );
}

function EventList({ events, nextBeforeIndex, host }: Timeline & { host: string | undefined }) {
  if (events.length === 0) return <p>There are no changes to show.</p>;
  return (
    <>
      <ol class="rows timeline">
        {events.map((event) => (
          <EventRow key={event.index} event={event} shouldShowHost={!host} />
        ))}
      </ol>
      {nextBeforeIndex === undefined ? (
        <p class="muted small">
          The log has nothing earlier. A listing that is older than the log is dated at the log's start.
        </p>
      ) : (
        <p>
          <a rel="next" href={`${getChangesPath(host)}?before=${nextBeforeIndex}`}>
            Older changes
          </a>
        </p>
      )}
    </>
  );
}

function EventRow({ event, shouldShowHost }: { event: TimelineEvent; shouldShowHost: boolean }) {
  const { title, severity } = getEventLabel(event);
  return (
    <li class={severity}>
      <div class="space-between">
        <h3>
          {shouldShowHost && <a href={getHostPath(event.host)}>{event.host}</a>}
          {shouldShowHost && ": "}
          {title}
        </h3>
        <span class="muted small">
          <Time at={event.time} />
        </span>
      </div>
      <EventDetails event={event} />
    </li>
  );
}
