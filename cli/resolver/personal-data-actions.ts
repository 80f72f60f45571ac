import type { ErasureResult } from "../../resolver/intents/types.ts";
import { type AgentFlags, getHomeDirectory } from "../../resolver/open.ts";
import { createResolver } from "../../resolver/resolver.ts";
import { hasTerminal } from "../../resolver/selection/terminal-chooser.ts";
import type { Resolver } from "../../resolver/types.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { quoteText } from "../../schemas/rules/text.ts";

interface PersonFlags extends Pick<AgentFlags, "home" | "allowNetwork"> {
  person?: string;
  database?: string;
}

interface EraseFlags extends PersonFlags {
  withdraw: boolean;
  yes?: boolean;
  json?: boolean;
}

export async function runExport(flags: PersonFlags): Promise<void> {
  const data = await withResolver(flags, (resolver) => resolver.exportData(getScope(flags)));
  process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
}

/** Exits with 1 if a requested withdrawal failed. The local data is deleted either way. */
export async function runErase(flags: EraseFlags): Promise<void> {
  const { withdraw, yes, json } = flags;
  if (!yes && !(await confirmErasure(withdraw))) {
    throw new IstoError("refused", "Cancelled. Nothing was erased.");
  }
  const erasure = await withResolver(flags, (resolver) => resolver.eraseData({ ...getScope(flags), withdraw }));
  process.stdout.write(`${json ? JSON.stringify(erasure) : formatErasure(erasure)}\n`);
  if (withdraw && erasure.notWithdrawn.length > 0) process.exitCode = 1;
}

const getScope = ({ person }: PersonFlags) => (person === undefined ? {} : { person });

async function withResolver<Result>(flags: PersonFlags, operation: (resolver: Resolver) => Promise<Result>) {
  const { database, person, allowNetwork } = flags;
  if (database !== undefined && person === undefined) throw new IstoError("input", "--database requires --person.");
  const store =
    database === undefined ? undefined : (await import("../../resolver/postgres.ts")).createPostgresStore(database);
  const storage = store ? { store } : { home: getHomeDirectory(flags) };
  const resolver = createResolver({ ...storage, allowNetwork, proxy: "environment", networkProfile: "personal" });
  try {
    return await operation(resolver);
  } finally {
    await resolver.close();
    await store?.close();
  }
}

async function confirmErasure(withdraw: boolean): Promise<boolean> {
  if (!hasTerminal())
    throw new IstoError("input", "Nothing was erased. Without a terminal, isto erase requires --yes.");
  const { confirm } = await import("@clack/prompts");
  const action = withdraw ? "Withdraw all open wishes, and delete" : "Delete";
  const message = `${action} all saved wishes, matches and preferences?`;
  return (await confirm({ message, initialValue: false, output: process.stderr })) === true;
}

function formatErasure({ deletedCount, withdrawnCount, notWithdrawn }: ErasureResult): string {
  if (deletedCount === 0 && notWithdrawn.length === 0) {
    return "Erased, but no saved wish was found. If you expected one, check --person and --home or --database.";
  }
  const remainingLines = notWithdrawn.map(({ holder, holderCode, reason }) => {
    const code = holderCode === undefined ? "" : ` with the code ${quoteText(String(holderCode))}`;
    return `${holder.host} may still have a wish${code}. ${reason}`;
  });
  return [`Erased. Records deleted: ${deletedCount}. Wishes withdrawn: ${withdrawnCount}.`, ...remainingLines].join(
    "\n",
  );
}
