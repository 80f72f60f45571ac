import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished } from "vitest";
import { startRegistryApp } from "../registry-server.ts";

/** A TCP proxy for `databaseUrl`. After `failOver()`, existing connections stay open but carry no data. */
export async function startFailoverProxy(databaseUrl) {
  const url = new URL(databaseUrl);
  const targetPort = Number(url.port);
  const sockets = [];
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const backend = connect(targetPort, "127.0.0.1");
    for (const socket of [client, backend]) sockets.push(socket.on("error", () => {}));
    client.pipe(backend).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = server.address().port;
  return {
    url: url.href,
    failOver() {
      for (const socket of sockets) socket.unpipe().pause();
    },
  };
}

/** Resolves to the time from a failover until the registry has checked a holder and published the result. */
export async function measureFailoverRecoveryMs(testNetwork, databaseUrl, timings) {
  const proxy = await startFailoverProxy(databaseUrl);
  const registry = await startRegistryApp(testNetwork, ["--database", proxy.url], {
    options: { checkInterval: 300 },
    timings,
  });
  onTestFinished(registry.stop);
  const holder = testNetwork.addHolder("failover.example");
  expect((await registry.submit(holder.host)).status).toBe(200);

  const startedAt = performance.now();
  proxy.failOver();
  holder.descriptor.operator.name = "After the failover";
  expect(await registry.getHosts()).toEqual([holder.host]);
  await expect
    .poll(async () => (await registry.getEntry(holder.host)).declared.operator.name)
    .toBe("After the failover");
  const recoveryMs = performance.now() - startedAt;
  expect((await registry.submit(testNetwork.addHolder("recovered.example").host)).status).toBe(200);
  return recoveryMs;
}
