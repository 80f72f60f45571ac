import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { parseHost } from "../../../schemas/rules/hosts.ts";
import type { SnapshotPublisher } from "../../services/interfaces.ts";
import type { HostStatusService } from "../../services/moderation/host-status-service.ts";
import type { SubmissionService } from "../../services/submissions/submission-service.ts";
import { getBodyText } from "../fastify-app.ts";
import { getRequestNetworks, SUBMISSION_BODY_BYTES, setRetryAfter } from "../submission-routes.ts";
import { buildChecksPage } from "./checks-page.tsx";
import { buildErrorPage } from "./error-page.tsx";
import { buildGetListedPage } from "./get-listed-page.tsx";
import { buildHoldersPage } from "./holders-page.tsx";
import { buildHostPage } from "./host-page.tsx";
import { type Page, sendPage } from "./layout.tsx";
import { createCachedPageSender } from "./page-cache.ts";
import { getHostPath, paths } from "./paths.ts";
import { buildListedPage, buildRefusedPage } from "./submission-result-page.tsx";
import { buildTermsPage } from "./terms-page.tsx";
import { registerTimelineRoutes, type TimelineRoutesDependencies } from "./timeline-routes.ts";
import { buildVerdictsPage } from "./verdicts-page.tsx";

const EVENTS_ON_HOST_PAGE = 10;

export interface PageRoutesDependencies extends TimelineRoutesDependencies {
  logger: Logger;
  publisher: Pick<SnapshotPublisher, "getSnapshot">;
  submissions: Pick<SubmissionService, "submitHost">;
  hostStatus: HostStatusService;
  isOutageSuspected(): boolean;
}

/** The HTML pages, under /registry/. */
export function registerPageRoutes(app: FastifyInstance, dependencies: PageRoutesDependencies): void {
  const { config, publisher, submissions, hostStatus, isOutageSuspected, loadTimeline, logger } = dependencies;

  const sendCachedPage = createCachedPageSender(config);

  /** `buildPage` may depend only on the configuration, the query, the snapshot and `isOutageSuspected()`. */
  function registerPage(path: string, buildPage: (query: URLSearchParams) => Page): void {
    app.get(path, (request, reply) => {
      const { sequence, notReadyReason } = publisher.getSnapshot();
      const key = `${sequence} ${notReadyReason} ${isOutageSuspected()} ${request.url}`;
      sendCachedPage(reply, key, () => buildPage(new URLSearchParams(getQueryString(request))));
    });
  }

  app.get("/", (request, reply) => void reply.redirect(paths.holders + getQueryString(request)));
  registerPage(paths.holders, (query) => buildHoldersPage(publisher.getSnapshot(), query, isOutageSuspected()));
  if (config.mirror) registerPage(paths.verdicts, (query) => buildVerdictsPage(publisher.getSnapshot().report, query));
  registerPage(paths.checks, () => buildChecksPage(config));
  registerPage(paths.getListed, () => buildGetListedPage(config));
  registerPage(paths.terms, () => buildTermsPage(config));
  registerTimelineRoutes(app, dependencies);

  app.get<{ Params: { host: string } }>(getHostPath(":host"), async (request, reply) => {
    let host: string;
    try {
      host = parseHost(request.params.host);
    } catch (error) {
      return sendPage(reply, buildErrorPage(404, getErrorMessage(error)), config);
    }
    const details = await hostStatus.getHostDetails(host);
    // A listed host's status is still shown during a database outage.
    const timeline = await loadTimeline({ host, limit: EVENTS_ON_HOST_PAGE }).catch(
      (error) => void logger.error({ err: error }, "loading a timeline failed"),
    );
    return sendPage(reply, buildHostPage(details, timeline, publisher.getSnapshot().report.comparedFields), config);
  });

  app.post(paths.getListed, { bodyLimit: SUBMISSION_BODY_BYTES }, async (request, reply) => {
    const input = new URLSearchParams(getBodyText(request)).get("host") ?? "";
    const clientNetworks = getRequestNetworks(request, config.trustProxy);
    const result = await submissions.submitHost(input, { clientNetworks, shouldReuseResult: true });
    const { body } = result;
    const page = body.listed
      ? buildListedPage((await hostStatus.getHostDetails(body.entry.id)).status, result)
      : buildRefusedPage(body.problems, result, input);
    return sendPage(setRetryAfter(reply, result), page, config);
  });
}

function getQueryString({ url }: FastifyRequest): string {
  return url.includes("?") ? url.slice(url.indexOf("?")) : "";
}
