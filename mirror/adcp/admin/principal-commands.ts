import { markJobsDue } from "../../db/adcp/delivery-job-repository.ts";
import { deletePrincipal, listPrincipals, saveFeedGrant } from "../../db/adcp/principal-repository.ts";
import type { Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import type { PrincipalRecord } from "../../domain/adcp/principal-record.ts";
import { type AdminCommand, bindAdminCommands } from "../../http/admin/admin-command.ts";
import { principalCommandDefinitions } from "../admin-command-definitions.ts";
import { loadDeliveryStatus } from "../delivery-status.ts";
import { resolveCaller } from "./resolve-caller.ts";

export interface PrincipalCommandDependencies {
  store: Store;
  now(): number;
  getChangeSequence(): number;
  notifyWorkers(): void;
}

export function createPrincipalCommands(dependencies: PrincipalCommandDependencies): AdminCommand[] {
  const { store, now, getChangeSequence, notifyWorkers } = dependencies;

  async function summarizePrincipal(record: PrincipalRecord): Promise<object> {
    const { subject, id, feed, configuration } = record;
    const status = await loadDeliveryStatus(store.db, record, getChangeSequence());
    // A webhook's path and query may be the caller's secret, so only the origin is shown.
    const subscribers = (configuration?.subscribers ?? []).map(({ subscriber_id, url, active }, index) => ({
      subscriber_id,
      origin: new URL(url).origin,
      active,
      ...status.subscribers[index],
    }));
    const destinations = (configuration?.destinations ?? []).map(
      ({ configuration: { destination_id, location, active }, setup }, index) => ({
        destination_id,
        location,
        active,
        setup,
        ...status.destinations[index],
      }),
    );
    return { caller: subject, principal_id: id, feed, subscribers, destinations };
  }

  async function setFeedGrant(input: string, feed: PrincipalRecord["feed"]): Promise<object> {
    const { subject } = await resolveCaller(store.db, input);
    await withWriteLock(store, async (transaction) => {
      await saveFeedGrant(transaction, subject, feed);
      await markJobsDue(transaction, subject, now());
    });
    notifyWorkers();
    return { caller: subject, feed };
  }

  return bindAdminCommands(principalCommandDefinitions, {
    async principals() {
      const principals: object[] = [];
      for (const record of await listPrincipals(store.db)) principals.push(await summarizePrincipal(record));
      return { principals };
    },
    "grant-feed": ({ args: [caller] }) => setFeedGrant(caller, "granted"),
    "revoke-feed": ({ args: [caller] }) => setFeedGrant(caller, "withheld"),
    async "erase-principal"({ args: [caller] }) {
      const { subject } = await resolveCaller(store.db, caller);
      await withWriteLock(store, (transaction) => deletePrincipal(transaction, subject));
      return { erased: subject };
    },
  });
}
