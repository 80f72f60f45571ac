import Fastify, { type FastifyInstance } from "fastify";
import { collectDefaultMetrics, Histogram, Registry } from "prom-client";
import type { ToolService } from "../types.ts";

/** Wraps `service` to record its calls. The labels are closed sets, so they contain no wish, code or person. */
export function addMetrics(service: ToolService): ToolService & { registry: Registry } {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const callDuration = new Histogram({
    name: "isto_proxy_tool_call_duration_seconds",
    help: "Tool calls by tool and outcome. The outcome of a call that returned a form is input-required.",
    labelNames: ["tool", "outcome"],
    buckets: [0.01, 0.1, 0.5, 1, 2, 5, 10, 25],
    registers: [registry],
  });
  return {
    ...service,
    registry,
    async handleCall(call) {
      const stopTimer = callDuration.startTimer();
      const response = await service.handleCall(call);
      const { structuredContent } = response as { structuredContent?: { outcome: string } };
      stopTimer({ tool: call.name, outcome: structuredContent?.outcome ?? "input-required" });
      return response;
    },
  };
}

/** A separate server, because a reverse proxy would publish any route on the MCP endpoint's port. */
export function createMetricsApp(registry: Registry): FastifyInstance {
  return Fastify({ forceCloseConnections: true }).get("/metrics", (_request, reply) => {
    reply.type(registry.contentType);
    return registry.metrics();
  });
}
