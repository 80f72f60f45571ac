import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { readAdminAddress } from "../../mirror/http/admin/admin-address.ts";
import type { AdminRequest } from "../../mirror/http/admin/admin-command.ts";
import { type ErrorKind, getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";

const ERROR_KIND_BY_STATUS: Record<number, ErrorKind> = { 400: "input", 409: "refused" };

export class ServerNotRunningError extends IstoError {
  constructor(dataDirectory: string) {
    super(
      "unavailable",
      `No server is running on ${dataDirectory}. Start isto serve, or pass its directory as --data.`,
    );
  }
}

/** Sends a command to the server that uses `dataDirectory`. There is no timeout, because an import can take hours. */
export async function sendAdminRequest(dataDirectory: string, name: string, body: AdminRequest): Promise<object> {
  const address = await readAdminAddress(dataDirectory);
  if (!address) throw new ServerNotRunningError(dataDirectory);
  const headers = { authorization: `Bearer ${address.token}`, "content-type": "application/json" };
  const clientRequest = request(`${address.url}/admin/${name}`, { method: "POST", headers, agent: false });
  const [response] = await once(clientRequest.end(JSON.stringify(body)), "response").catch((cause) => {
    // A killed server does not delete its admin.json.
    if (getErrorCode(cause) === "ECONNREFUSED") throw new ServerNotRunningError(dataDirectory);
    const message = `The server did not respond (${getErrorMessage(cause)}). The command may have run; see isto admin trail.`;
    throw new IstoError("unavailable", message, { cause });
  });
  const result = (await json(response)) as { error: string };
  if (response.statusCode === 200) return result;
  throw new IstoError(ERROR_KIND_BY_STATUS[response.statusCode] ?? "unavailable", result.error);
}
