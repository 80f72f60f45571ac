import type { FastifyInstance } from "fastify";
import { singleFlight } from "../../../util/single-flight.ts";
import type { Store } from "../../storage/store.ts";

/** Answers 503 while `store` cannot be read, because no wish can be published or found then. */
export function addHealthRoute(app: FastifyInstance, store: Pick<Store, "get">): void {
  // The route needs no token, so concurrent requests share one query.
  const probeStore = singleFlight(() => store.get("health", "probe"));
  app.get("/healthz", async (_request, reply) => {
    try {
      await probeStore();
      return { status: "ok" };
    } catch {
      return reply.code(503).send({ status: "unavailable" });
    }
  });
}
