import { createHash } from "node:crypto";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { parseHost } from "../../../schemas/rules/hosts.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import type { RegistryServerConfig } from "../../config.ts";
import type { Timeline, TimelineQuery } from "../../services/timeline/load-timeline.ts";
import { matchesEtag } from "../file-sender.ts";
import { renderAtomFeed } from "./atom-feed.tsx";
import { PAGE_HEADERS } from "./document.tsx";
import { sendPage } from "./layout.tsx";
import { getChangesPath, getFeedPath } from "./paths.ts";
import { buildChangesPage } from "./timeline-section.tsx";

const EVENTS_PER_PAGE = 30;

type TimelineRoute = { Params: { host?: string }; Querystring: { before?: string | string[] } };

export interface TimelineRoutesDependencies {
  config: RegistryServerConfig;
  loadTimeline(query: TimelineQuery): Promise<Timeline>;
}

/** The page of changes and its Atom feed, for the registry and for each host. */
export function registerTimelineRoutes(app: FastifyInstance, dependencies: TimelineRoutesDependencies): void {
  const { config, loadTimeline } = dependencies;
  for (const hostParameter of [undefined, ":host"]) {
    app.get<TimelineRoute>(getChangesPath(hostParameter), async (request, reply) => {
      const query = parseTimelineQuery(request);
      return sendPage(reply, buildChangesPage(await loadTimeline(query), query.host), config);
    });

    // An unknown host has an empty feed, so that its holder can subscribe before it is listed.
    app.get<TimelineRoute>(getFeedPath(hostParameter), async (request, reply) => {
      const query = parseTimelineQuery(request);
      const feed = renderAtomFeed(await loadTimeline(query), { ...config, ...query });
      // The log's size is no validator, because deleting an object changes the feed and adds no leaf.
      const etag = `"${createHash("sha256").update(feed).digest("base64url")}"`;
      reply.headers({ ...PAGE_HEADERS, "content-type": "application/atom+xml; charset=utf-8", etag });
      return matchesEtag(request, etag) ? reply.code(304).send() : reply.send(feed);
    });
  }
}

function parseTimelineQuery({ params, query }: FastifyRequest<TimelineRoute>) {
  const before = query.before?.toString();
  if (before !== undefined && !/^\d{1,15}$/.test(before)) {
    throw new IstoError("input", `The parameter "before" must be a log index such as 120, not ${quoteText(before)}.`);
  }
  return {
    host: params.host === undefined ? undefined : parseHost(params.host),
    beforeIndex: before === undefined ? undefined : Number(before),
    limit: EVENTS_PER_PAGE,
  };
}
