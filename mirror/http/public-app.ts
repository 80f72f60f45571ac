import cors from "@fastify/cors";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { DAY, SECOND } from "../../schemas/rules/limits.ts";
import type { SnapshotPublisher } from "../services/interfaces.ts";
import type { LogReader } from "../services/log/log-reader.ts";
import { COMMON_HEADERS } from "./common-headers.ts";
import { type DocumentRoutesDependencies, registerDocumentRoutes, sendNotReady } from "./document-routes.ts";
import { createFastifyApp, sendJsonError } from "./fastify-app.ts";
import { registerFindToolRoutes } from "./find-tool-routes.ts";
import { limitLargeBodies } from "./large-body-limit.ts";
import { registerLogRoutes } from "./log-routes.ts";
import { buildErrorPage, expectsHtml } from "./pages/error-page.tsx";
import { sendPage } from "./pages/layout.tsx";
import { type PageRoutesDependencies, registerPageRoutes } from "./pages/page-routes.tsx";
import { registerSubmissionRoutes } from "./submission-routes.ts";

const HEALTH_PATH = "/healthz";

export interface PublicAppDependencies extends PageRoutesDependencies, DocumentRoutesDependencies {
  publisher: Pick<SnapshotPublisher, "getSnapshot" | "loadFile" | "loadLatestSnapshot">;
  logReader: LogReader;
  /** Whether other instances publish to the same store. */
  isStoreShared: boolean;
  logger: Logger;
}

export function createPublicApp(dependencies: PublicAppDependencies): FastifyInstance {
  const { config, publisher, isStoreShared, logger } = dependencies;
  const app = createFastifyApp({
    logger,
    requestTimeoutMs: config.timings.requestTimeoutMs,
    sendError(reply, response) {
      if (!expectsHtml(reply.request)) return sendJsonError(reply, response);
      sendPage(reply.headers(response.headers), buildErrorPage(response.status, response.message), config);
    },
  });
  // In a scope of its own, the plugin answers only preflight requests. Its hook would slow down every route.
  app.register(async (scope) => void scope.register(cors, { maxAge: DAY / SECOND, strictPreflight: false }));
  app.addHook("onRequest", (request, reply, done) => {
    reply.headers(COMMON_HEADERS);
    // Liveness must not depend on the database.
    if (!isStoreShared || request.routeOptions.url === HEALTH_PATH) done();
    else publisher.loadLatestSnapshot().then(() => done(), done);
  });
  limitLargeBodies(app);

  app.get(HEALTH_PATH, async () => ({ ok: true }));
  app.get("/readyz", (_request, reply) => {
    const { list, notReadyReason } = publisher.getSnapshot();
    if (list) reply.send({ ready: true });
    else sendNotReady(reply, notReadyReason);
  });
  registerDocumentRoutes(app, dependencies);
  registerLogRoutes(app, dependencies.logReader);
  registerFindToolRoutes(app, { publisher, publicUrl: config.publicUrl });
  registerSubmissionRoutes(app, { ...dependencies, trustProxy: config.trustProxy });
  registerPageRoutes(app, dependencies);
  return app;
}
