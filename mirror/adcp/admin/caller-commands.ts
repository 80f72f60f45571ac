import type { Logger } from "pino";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { quoteText, sanitizeText } from "../../../schemas/rules/text.ts";
import {
  type CallerChanges,
  findCaller,
  insertCaller,
  listAdmittedAgents,
  listCallers,
  upsertCaller,
} from "../../db/adcp/caller-repository.ts";
import { listSuspendedSubjects, resumeAllCallers, resumeCaller } from "../../db/adcp/caller-suspension.ts";
import { markJobsDue } from "../../db/adcp/delivery-job-repository.ts";
import { insertRevokedKeys, loadKeySets, saveKeyFetch } from "../../db/adcp/key-set-repository.ts";
import type { Db, Store } from "../../db/types.ts";
import { type Caller, PRINCIPAL_KINDS, type Principal } from "../../domain/adcp/caller.ts";
import { type AdminCommand, bindAdminCommands } from "../../http/admin/admin-command.ts";
import { callerCommandDefinitions } from "../admin-command-definitions.ts";
import { createApiKey } from "../identity/api-keys.ts";
import { fetchAgentKeys } from "../identity/fetch-agent-keys.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";
import { REQUEST_PROFILE } from "../signatures/profiles.ts";
import { resolveCaller } from "./resolve-caller.ts";

export interface CallerCommandDependencies {
  store: Store;
  httpClient: HttpClient;
  logger: Logger;
  now(): number;
  shutdownSignal: AbortSignal;
  notifyWorkers(): void;
}

export function createCallerCommands(dependencies: CallerCommandDependencies): AdminCommand[] {
  const { store, now, notifyWorkers } = dependencies;
  const { db } = store;
  return bindAdminCommands(callerCommandDefinitions, {
    callers: async () => ({ callers: await listCallerStates(db) }),
    "add-caller": ({ args: [name] }) => addCaller(store, name),
    "rotate-caller": ({ args: [name] }) => rotateApiKey(db, name),
    async "resume-callers"({ options: { caller } }) {
      const resumed = await resumeCallers(store, caller);
      notifyWorkers();
      return { resumed };
    },
    "admit-agent": ({ args: [url] }) => admitAgent(dependencies, url),
    "revoke-agent-key": ({ args: [url, kid] }) => revokeAgentKey(db, url, kid),
    async "set-caller-kind"({ args: [caller, input] }) {
      const kind = PRINCIPAL_KINDS.find((candidate) => candidate === input);
      if (kind) return updateCaller(db, caller, { kind });
      throw new IstoError("input", `kind must be ${PRINCIPAL_KINDS.join(" or ")}; received ${quoteText(input)}.`);
    },
    "revoke-caller": ({ args: [caller] }) => updateCaller(db, caller, { state: "revoked", keyHash: null }),
    async "reinstate-caller"({ args: [input] }) {
      const caller = await updateCaller(db, input, { state: "admitted" });
      await markJobsDue(db, caller.subject, now());
      notifyWorkers();
      return caller;
    },
  });
}

/** Includes the suspended OAuth subjects that have only a principal record, so that the operator can review them. */
async function listCallerStates(db: Db): Promise<(Principal & { state: Caller["state"] | "suspended" })[]> {
  const callersBySubject = new Map((await listCallers(db)).map((caller) => [caller.subject, caller]));
  const suspendedCallers = [];
  for (const subject of await listSuspendedSubjects(db)) {
    const caller = callersBySubject.get(subject) ?? (await resolveCaller(db, subject));
    callersBySubject.delete(subject);
    suspendedCallers.push({ ...caller, state: "suspended" as const });
  }
  return [...suspendedCallers, ...callersBySubject.values()];
}

/** Resolves to the subjects that were suspended. */
async function resumeCallers(store: Store, input: string | undefined): Promise<string[]> {
  if (input === undefined) return resumeAllCallers(store);
  const { subject } = await resolveCaller(store.db, input);
  return (await resumeCaller(store, subject)) ? [subject] : [];
}

async function addCaller(store: Store, name: string): Promise<{ token: string }> {
  const subject = name.trim();
  if (!subject || subject.includes(":") || subject !== sanitizeText(subject)) {
    throw new IstoError("input", `name must be plain text of 1 to ${limits.nameLength} characters, with no colon.`);
  }
  const { token, keyHash } = createApiKey();
  if (!(await insertCaller(store.db, { subject, kind: "buyer_agent", state: "admitted" }, keyHash))) {
    throw new IstoError("refused", `Caller ${quoteText(subject)} already exists. Run rotate-caller for a new API key.`);
  }
  // A caller that is not from the backup needs no review.
  await resumeCaller(store, subject);
  return { token };
}

async function rotateApiKey(db: Db, name: string): Promise<{ token: string }> {
  const caller = await resolveCaller(db, name);
  if (caller.subject.includes(":")) throw new IstoError("input", "Only a caller created by add-caller has an API key.");
  if (caller.state === "revoked") throw new IstoError("refused", "That caller is revoked. Run reinstate-caller first.");
  const { token, keyHash } = createApiKey();
  await upsertCaller(db, caller, { keyHash });
  return { token };
}

/** Fetches the agent's keys immediately, so that the operator sees a discovery error. Repeat it to fetch them again. */
async function admitAgent(
  { store, httpClient, logger, now, shutdownSignal: signal }: CallerCommandDependencies,
  url: string,
): Promise<object> {
  const { db } = store;
  const agent = toCanonicalUrl(url.trim());
  if (!agent?.startsWith("https:"))
    throw new IstoError("input", "url must be the agent's HTTPS URL in its brand.json.");
  const fetchedKeys = await fetchAgentKeys(
    { httpClient, urlPolicy: "webhook", signal, logger, now },
    agent,
    REQUEST_PROFILE,
  );
  const { keys, revokedKids, revocationSchedule = null } = fetchedKeys;
  const conflictingSet = (await loadKeySets(db, "request", await listAdmittedAgents(db))).find(
    (keySet) =>
      keySet.owner !== agent && keySet.keys.some(({ x }) => x !== undefined && keys.some((key) => key.x === x)),
  );
  if (conflictingSet) {
    throw new IstoError(
      "refused",
      `The agent shares a key with ${conflictingSet.owner}, so its requests would be ambiguous.`,
    );
  }
  await saveKeyFetch(db, "request", agent, { keys, revokedKids, revocationSchedule }, now());
  if (!(await findCaller(db, agent))) await resumeCaller(store, agent);
  await upsertCaller(db, { subject: agent, kind: "buyer_agent", state: "admitted" }, { state: "admitted" });
  return { agent, keys: keys.map(({ kid }) => kid), revocation_list: revocationSchedule ? "verified" : "none" };
}

async function revokeAgentKey(db: Db, url: string, kid: string): Promise<object> {
  const { subject: agent } = await resolveCaller(db, url);
  const [keySet] = await loadKeySets(db, "request", [agent]);
  // Accepting a mistyped kid would leave the intended key valid.
  if (!keySet?.keys.some((key) => key.kid === kid)) {
    throw new IstoError("input", `The agent has no key ${quoteText(kid)}. Run admit-agent to list its keys.`);
  }
  await insertRevokedKeys(db, agent, [kid]);
  return { agent, revoked: kid };
}

async function updateCaller(db: Db, input: string, changes: CallerChanges): Promise<Caller> {
  const caller = await resolveCaller(db, input);
  await upsertCaller(db, caller, changes);
  const { subject, kind, state } = { ...caller, ...changes };
  return { subject, kind, state };
}
