import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, onTestFinished } from "vitest";
import { createTicketStore, isOwnedByOtherUser } from "../../../../desktop/server/http/ticket-store.ts";
import { serveOnLoopback } from "../../../../sandbox/loopback.ts";

/** Starts a server that redeems tickets, and returns a function that issues one. */
async function startTicketServer() {
  const ticketStore = createTicketStore();
  const server = await serveOnLoopback(async ({ url, socket }, response) => {
    response.writeHead((await ticketStore.redeem(url.split("/")[1], socket)) ? 200 : 403).end();
  });
  onTestFinished(server.close);
  return () => ticketStore.issue(server.url);
}

describe("a browser ticket", () => {
  it("is accepted for one of two concurrent requests, and for none after revocation", async () => {
    const issueTicket = await startTicketServer();
    const [ticket, revokedTicket] = [issueTicket(), issueTicket()];
    revokedTicket.revoke();
    const statuses = await Promise.all(
      [revokedTicket, ticket, ticket].map(async ({ url }) => (await fetch(url)).status),
    );
    expect([statuses[0], statuses.slice(1).sort()]).toEqual([403, [200, 403]]);
  });

  it.each([
    ["0100007F", 1000, false],
    ["0100007F", 0, false],
    ["0100007F", 1001, true],
    ["0000000000000000FFFF00000100007F", 1001, true],
  ])("from address %s and uid %i belongs to a user other than 1000: %s", (address, ownerUid, expected) => {
    const formatRow = (source, destination, uid) =>
      `  0: ${address}:${source} ${address}:${destination} 01 00000000:00000000 00:00000000 0 ${uid} 0`;
    const rows = [
      formatRow("1F90", "C000", 1000),
      formatRow("C001", "1F90", 1002),
      formatRow("C000", "1F90", ownerUid),
    ];
    const tcpTable = ["  sl  local_address rem_address", ...rows, ""].join("\n");
    expect(isOwnedByOtherUser(tcpTable, { localPort: 0x1f90, remotePort: 0xc000 }, 1000)).toBe(expected);
  });

  // Only root can start a process as another user.
  it.runIf(process.platform === "linux" && process.getuid() === 0)("is refused to another user", async () => {
    const { url } = (await startTicketServer())();
    const script = `fetch("${url}").then(({ status }) => console.log(status))`;
    const child = spawn(process.execPath, ["-e", `process.setuid(65534); ${script}`], { env: {} });
    expect(String(await once(child.stdout, "data"))).toBe("403\n");
  });
});
