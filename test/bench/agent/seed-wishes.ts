import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { getWishDigest } from "../../../resolver/intents/deduplication.ts";
import { addMatches, INITIAL_POLL_STATE, scheduleNextPoll } from "../../../resolver/intents/poll-state.ts";
import { createFileStore } from "../../../resolver/storage/file-store.ts";
import { HOUR, MINUTE } from "../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../support/cli.ts";

export const QUERY = { country: "SK", category: "vehicle" };
const MODELS = ["Škoda Octavia", "Kia Ceed", "Toyota Corolla", "VW Passat", "Dacia Jogger"];
const CITIES = ["Žilina", "Košice", "Nitra"];
const MATCH = { id: 1, title: "Kombi, 2021", price: 8900, currency: "EUR", matchedAt: new Date().toISOString() };

export const getSeededCode = (index) => `seeded-${index}`;

/**
 * Creates a home directory with `wishCount` active wishes, which are distributed over `holders`. With `isPolled`, each
 * has an unread match and is not due for a poll.
 */
export function seedWishes(holders, wishCount, { isPolled = false } = {}) {
  const home = createTempDirectory();
  const store = createFileStore(home);
  const pollState = scheduleNextPoll(addMatches(INITIAL_POLL_STATE, [MATCH], Date.now()).nextState, 0, Date.now(), 0);
  // `store.put` would flush each file to disk.
  function writeRecord(collection, key, value) {
    const path = store.getLocation(collection, key);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify({ version: 1, value }));
  }

  for (let index = 0; index < wishCount; index++) {
    const { host, url, profile } = holders[index % holders.length];
    const wish = {
      statement: `${MODELS[index % MODELS.length]}, ${CITIES[index % CITIES.length]}, do ${9000 + index} €`,
    };
    const [id, code] = [`${getWishDigest(wish)}-1`, getSeededCode(index)];
    const createdAt = new Date(Date.now() - HOUR - index * MINUTE).toISOString();
    writeRecord("wishes", id, {
      ...{ id, createdAt, requestIds: [], holder: { host, operator: profile.operator, url }, query: QUERY, wish },
      ...{ state: "published", intentCode: code, holderCode: code, leftOut: [] },
      ...{ status: "active", statusCheckedAt: createdAt },
    });
    writeRecord("codes", code, id);
    if (isPolled) writeRecord("cursors", id, pollState);
  }
  writeRecord("people", "", { sweptAt: new Date().toISOString() });
  return home;
}

/** Makes a sample holder answer for the seeded codes, with one match each. */
export function serveSeededWishes(holder) {
  const replies = {
    intent_get_intent: { status: "active" },
    intent_list_matches: { status: "active", matches: [MATCH] },
    intent_withdraw_intent: { status: "withdrawn" },
  };
  holder.intercept = ({ message }, response, respond) => {
    if (!message?.params?.arguments?.intentCode?.startsWith("seeded-")) return respond();
    const result = { content: [], structuredContent: { found: true, ...replies[message.params.name] } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, result }));
  };
  return holder;
}
