import { randomUUID } from "node:crypto";
import { open } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import engine from "node-sqlite3-wasm";
import { z } from "zod";

// The baseline: a stateless server on the official SDK. It validates a sync, merges it into the caller's configuration
// and stores both that and the reply for the idempotency key, with an fsync before it answers. It has no
// authentication and no quotas.
const [storeName, directory] = process.argv.slice(2);

/** The registry's engine and durability settings, with prepared statements and one transaction for each sync. */
function openSqliteStore() {
  const database = new engine.Database(join(directory, "principals.sqlite"));
  database.exec(`pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = full;
    create table principals (caller text primary key, value text); create table replies (key text primary key, value text)`);
  const [selectPrincipal, selectReply, upsertPrincipal, insertReply] = [
    "select value from principals where caller = ?",
    "select value from replies where key = ?",
    "insert into principals values (?, ?) on conflict do update set value = excluded.value",
    "insert into replies values (?, ?)",
  ].map((sql) => database.prepare(sql));
  const readValue = (statement, key) => JSON.parse(statement.all(key)[0]?.value ?? "null");
  return {
    findPrincipal: (caller) => readValue(selectPrincipal, caller),
    findReply: (key) => readValue(selectReply, key),
    saveSync(caller, principal, key, reply) {
      database.exec("begin");
      upsertPrincipal.run([caller, JSON.stringify(principal)]);
      insertReply.run([key, JSON.stringify(reply)]);
      database.exec("commit");
    },
  };
}

/** Reads from memory. Each sync appends one line to a journal, and concurrent syncs run fdatasync in parallel. */
async function openJournalStore() {
  const journal = await open(join(directory, "principals.jsonl"), "a");
  const [principals, replies] = [new Map(), new Map()];
  return {
    findPrincipal: (caller) => principals.get(caller),
    findReply: (key) => replies.get(key),
    async saveSync(caller, principal, key, reply) {
      await journal.write(`${JSON.stringify({ key, reply })}\n`);
      await journal.datasync();
      principals.set(caller, principal);
      replies.set(key, reply);
    },
  };
}

const store = await { sqlite: openSqliteStore, journal: openJournalStore }[storeName]();

const subscriber = z.strictObject({
  subscriber_id: z.string().regex(/^[\w.:-]{1,64}$/),
  url: z.url(),
  event_types: z.array(z.enum(["capabilities.changed", "principal.changed"])).min(1),
  active: z.boolean().default(true),
});
const inputSchema = z.object({
  idempotency_key: z.string().regex(/^[\w.:-]{16,255}$/),
  configuration: z.strictObject({
    notification_configs: z.array(subscriber).max(16).optional(),
    declarations: z.strictObject({ experimental_features: z.array(z.string()).max(32).optional() }).optional(),
  }),
});

function buildReply(result) {
  const structuredContent = { status: "completed", result };
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
}

async function applySync(caller, key, configuration) {
  const merged = { ...store.findPrincipal(caller)?.configuration, ...configuration };
  const principal = { configuration_version: randomUUID(), configuration: merged };
  const reply = { kind: "applied", ...principal };
  await store.saveSync(caller, principal, key, reply);
  return reply;
}

const handler = createMcpHandler(({ requestInfo }) => {
  const caller = requestInfo.headers.get("authorization");
  const server = new McpServer({ name: "peer", version: "1.0.0" });
  server.registerTool("get_principal", {}, () => buildReply({ kind: "current", ...store.findPrincipal(caller) }));
  server.registerTool("sync_principal", { inputSchema }, async ({ idempotency_key, configuration }) => {
    const key = `${caller} ${idempotency_key}`;
    return buildReply(store.findReply(key) ?? (await applySync(caller, key, configuration)));
  });
  return server;
});
const server = createServer(toNodeHandler(handler)).listen(0, "127.0.0.1", () =>
  process.send(`http://127.0.0.1:${server.address().port}`),
);
process.on("disconnect", () => process.exit());
