import { h as createElement } from "preact";
import { render } from "preact-render-to-string";
import type { RegistryServerConfig } from "../../config.ts";
import type { Timeline, TimelineEvent } from "../../services/timeline/load-timeline.ts";
import { EventDetails, getEventLabel } from "./event-details.tsx";
import { getChangesPath, getFeedPath } from "./paths.ts";

/** XML 1.0 §2.2 forbids these even when they are escaped, and one of them makes a whole feed unreadable. */
const NON_XML_CHARACTERS = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

export interface FeedOptions extends Pick<RegistryServerConfig, "publicUrl" | "operator"> {
  host: string | undefined;
  beforeIndex: number | undefined;
}

/** RFC 4287, paged as in RFC 5005 §3. */
export function renderAtomFeed({ events, nextBeforeIndex }: Timeline, options: FeedOptions): string {
  const { publicUrl, operator, host, beforeIndex } = options;
  const feedUrl = publicUrl + getFeedPath(host);
  const getPageUrl = (index: number | undefined) => (index === undefined ? feedUrl : `${feedUrl}?before=${index}`);
  const updatedAt = Math.max(0, ...events.map(({ time }) => Date.parse(time)));
  const feed = createElement(
    "feed",
    { xmlns: "http://www.w3.org/2005/Atom", "xml:lang": "en" },
    createElement("id", null, feedUrl),
    createElement("title", null, `${host ?? "Recent changes"} · ${operator.name}`),
    createElement("updated", null, new Date(updatedAt).toISOString()),
    createElement("author", null, createElement("name", null, operator.name)),
    <link rel="self" href={getPageUrl(beforeIndex)} />,
    <link rel="alternate" type="text/html" href={publicUrl + getChangesPath(host)} />,
    nextBeforeIndex !== undefined && <link rel="next" href={getPageUrl(nextBeforeIndex)} />,
    events.map((event) => createFeedEntry(event, publicUrl)),
  );
  // Preact does not escape ">", which XML requires after "]]".
  const xml = render(feed).replaceAll("]]>", "]]&gt;").replace(NON_XML_CHARACTERS, "\ufffd");
  return `<?xml version="1.0" encoding="utf-8"?>\n${xml}\n`;
}

function createFeedEntry(event: TimelineEvent, publicUrl: string) {
  const changesUrl = publicUrl + getChangesPath(event.host);
  return createElement(
    "entry",
    null,
    createElement("id", null, `${changesUrl}#${event.id}`),
    createElement("title", null, `${event.host}: ${getEventLabel(event).title}`),
    createElement("updated", null, event.time),
    createElement("category", { term: event.type }),
    <link rel="alternate" type="text/html" href={`${changesUrl}?before=${event.index + 1}`} />,
    // Third parties' text is escaped twice: as HTML, and then as XML.
    createElement("content", { type: "html" }, render(<EventDetails event={event} />)),
  );
}
