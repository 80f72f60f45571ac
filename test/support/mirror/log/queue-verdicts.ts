import { sql } from "kysely";

/** Queues `count` verdicts with no objects, which the next snapshot appends to the log. */
export async function queueVerdicts(db, count) {
  await sql`
    with recursive positions(position) as (select 1 union all select position + 1 from positions where position < ${count})
    insert into log_queue select position, 'host-' || position || '.example', ${Date.now()}, ${"0".repeat(64)} from positions
  `.execute(db);
}
