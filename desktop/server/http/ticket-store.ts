import { EventEmitter } from "node:events";
import { readFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { generateSecret, matchesSecret } from "./secret.ts";

/** A single-use substitute for the page's secret on the browser's command line, which other local users can read. */
export interface Ticket {
  url: string;
  events: EventEmitter<{ redeemed: [] }>;
  revoke(): void;
}

export interface TicketStore {
  issue(origin: string): Ticket;
  /** Consumes the ticket `token`, and resolves to whether the client may receive the page's secret. */
  redeem(token: string, socket: Socket): Promise<boolean>;
}

export function createTicketStore(): TicketStore {
  const tickets = new Map<string, Ticket>();
  return {
    issue(origin) {
      const token = generateSecret();
      const ticket: Ticket = {
        url: `${origin}/${token}/`,
        events: new EventEmitter(),
        revoke: () => tickets.delete(token),
      };
      tickets.set(token, ticket);
      return ticket;
    },

    async redeem(token, socket) {
      const [, ticket] = [...tickets].find(([issuedToken]) => matchesSecret(token, issuedToken)) ?? [];
      if (!ticket) return false;
      ticket.revoke();
      if (isOwnedByOtherUser(await readTcpTable(), socket, process.getuid?.())) return false;
      ticket.events.emit("redeemed");
      return true;
    },
  };
}

/** Linux lists the uid of each TCP socket. On other systems the table is empty. */
async function readTcpTable(): Promise<string> {
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].map((file) => readFile(file, "utf8").catch(() => ""));
  return (await Promise.all(tables)).join("\n");
}

/** Whether the client's socket belongs to neither `uid` nor root, which relays connections for WSL's browser. */
export function isOwnedByOtherUser(
  tcpTable: string,
  { localPort = 0, remotePort = 0 }: Pick<Socket, "localPort" | "remotePort">,
  uid: number | undefined,
): boolean {
  const parsePort = (address = ""): number => Number.parseInt(address.slice(-4), 16);
  return tcpTable.split("\n").some((line) => {
    const [, source, destination, , , , , ownerUid] = line.trim().split(/\s+/);
    const isClientSocket = parsePort(source) === remotePort && parsePort(destination) === localPort;
    return isClientSocket && ![0, uid].includes(Number(ownerUid));
  });
}
