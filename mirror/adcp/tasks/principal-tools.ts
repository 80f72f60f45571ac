import type { Logger } from "pino";
import { findPrincipal } from "../../db/adcp/principal-repository.ts";
import type { Principal } from "../../domain/adcp/caller.ts";
import type { McpTool } from "../../http/mcp-endpoint.ts";
import { loadDeliveryStatus } from "../delivery-status.ts";
import { computeFingerprint } from "../rules/idempotency.ts";
import { buildPrincipalState } from "../rules/principal-state.ts";
import { type AdcpError, AdcpTaskError } from "../rules/task-error.ts";
import * as getPrincipalRequest from "../schemas/generated/get-principal-request.ts";
import * as syncPrincipalRequest from "../schemas/generated/sync-principal-request.ts";
import * as syncSubscribersRequest from "../schemas/generated/sync-subscribers-request.ts";
import { runSync, type SyncDependencies } from "./run-sync.ts";
import { createTaskTool, type TaskContext } from "./task-tool.ts";

const DRY_RUN_ACTIONS = { updated: "would_update", unchanged: "would_be_unchanged", cleared: "would_clear" } as const;

export interface PrincipalToolDependencies extends SyncDependencies {
  logger: Logger;
  getChangeSequence(): number;
}

/** The tasks that require authentication. */
export function createPrincipalTools(dependencies: PrincipalToolDependencies): McpTool<TaskContext>[] {
  return [createSyncPrincipalTool, createGetPrincipalTool, createSyncSubscribersTool].map((createTool) =>
    createTool(dependencies),
  );
}

function createSyncPrincipalTool(dependencies: PrincipalToolDependencies): McpTool<TaskContext> {
  const name = "sync_principal";
  return createTaskTool(dependencies.logger, {
    name,
    description:
      "Configure your webhooks and reporting destinations at this registry. Each submitted section replaces the stored one, so read it with get_principal first.",
    request: syncPrincipalRequest,
    isMutating: true,
    formatErrors: formatFailedResult,
    run(request, context) {
      const principal = requirePrincipal(context);
      return runSync(dependencies, principal, {
        ...getIdempotencyFields(name, request),
        sections: request.configuration,
        expected_configuration_version: request.expected_configuration_version,
        expected_principal_kind: request.expected_principal_kind,
        subscribersField: "configuration.notification_configs",
        buildReply({ action, configuration }, record) {
          if (!record) return { result: { kind: "validated", action: DRY_RUN_ACTIONS[action], dry_run: true } };
          const result = {
            kind: "applied",
            action,
            dry_run: false,
            principal_id: record.id,
            principal_kind: principal.kind,
            configuration_version: configuration.version,
            configuration: buildPrincipalState(configuration, record.feed, dependencies.offerings),
          };
          return { result };
        },
      });
    },
  });
}

function createGetPrincipalTool(dependencies: PrincipalToolDependencies): McpTool<TaskContext> {
  const { logger, store, offerings, getChangeSequence } = dependencies;
  return createTaskTool(logger, {
    name: "get_principal",
    description:
      "Read your configuration, its version and the state of each reporting destination. ext.isto.delivery has the last success, last failure and queue of each webhook and destination.",
    request: getPrincipalRequest,
    formatErrors: formatFailedResult,
    async run(_request, context) {
      const { subject, kind } = requirePrincipal(context);
      const record = await findPrincipal(store.db, subject);
      if (!record) return { result: { kind: "unconfigured" } };
      const { id, feed, configuration } = record;
      const identity = { principal_id: id, principal_kind: kind };
      if (!configuration) return { result: { kind: "recognized", ...identity } };
      const state = {
        configuration_version: configuration.version,
        configuration: buildPrincipalState(configuration, feed, offerings),
      };
      const delivery = await loadDeliveryStatus(store.db, record, getChangeSequence());
      return { result: { kind: "current", ...identity, ...state }, ext: { isto: { delivery } } };
    },
  });
}

function createSyncSubscribersTool(dependencies: PrincipalToolDependencies): McpTool<TaskContext> {
  const name = "sync_agent_notification_configs";
  return createTaskTool(dependencies.logger, {
    name,
    description: "Replace your webhook subscribers. This is the notification_configs section of sync_principal.",
    request: syncSubscribersRequest,
    isMutating: true,
    formatErrors: (errors) => ({ action: "failed", errors }),
    run: (request, context) =>
      runSync(dependencies, requirePrincipal(context), {
        ...getIdempotencyFields(name, request),
        sections: { notification_configs: request.notification_configs },
        subscribersField: "notification_configs",
        buildReply: ({ action, configuration }, record) => ({
          action,
          dry_run: !record,
          notification_configs: configuration.subscribers,
        }),
      }),
  });
}

function getIdempotencyFields(task: string, request: { idempotency_key: string; dry_run?: boolean }) {
  const fingerprint = computeFingerprint(task, request);
  return { idempotencyKey: request.idempotency_key, fingerprint, isDryRun: request.dry_run === true };
}

function requirePrincipal({ principal }: TaskContext): Principal {
  if (!principal) throw new AdcpTaskError("AUTH_MISSING", "This task requires credentials.");
  return principal;
}

function formatFailedResult(errors: AdcpError[]): object {
  return { result: { kind: "failed", errors } };
}
