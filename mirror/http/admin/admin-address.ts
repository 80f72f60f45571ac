import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { getErrorCode, getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";

/** The running server's admin URL and bearer token. Read access to the data directory grants admin access. */
export interface AdminAddress {
  version: 1;
  url: string;
  token: string;
}

export async function writeAdminAddress(dataDirectory: string, address: AdminAddress): Promise<void> {
  await mkdir(dataDirectory, { recursive: true, mode: 0o700 });
  await writeFile(getAddressPath(dataDirectory), JSON.stringify(address), { mode: 0o600 });
}

/** Deletes the file only if it has `token`, because instances on PostgreSQL may share a data directory. */
export async function deleteAdminAddress(dataDirectory: string, token: string): Promise<void> {
  const address = await readAdminAddress(dataDirectory).catch(() => undefined);
  if (address?.token === token) await rm(getAddressPath(dataDirectory), { force: true });
}

/** Resolves to undefined if the file does not exist. */
export async function readAdminAddress(dataDirectory: string): Promise<AdminAddress | undefined> {
  const path = getAddressPath(dataDirectory);
  try {
    return JSON.parse(await readFile(path, "utf8"));
  } catch (cause) {
    if (getErrorCode(cause) === "ENOENT") return undefined;
    throw new IstoError("input", `Can't read ${path}: ${getErrorMessage(cause)}`, { cause });
  }
}

function getAddressPath(dataDirectory: string): string {
  return join(dataDirectory, "admin.json");
}
