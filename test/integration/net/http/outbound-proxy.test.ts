import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { pipeline } from "node:stream";
import { expect, it, onTestFinished, vi } from "vitest";
import {
  createLoopbackClient,
  HOST,
  listenOnLoopback,
  REQUEST_OPTIONS,
  startHttpsServer,
} from "../../../support/net/http-fixtures.ts";
import { issueCertificate, startTestNetwork } from "../../../support/test-network.ts";

it("uses HTTPS_PROXY only with proxy: environment, and never for NO_PROXY or loopback", async () => {
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  onTestFinished(vi.unstubAllEnvs);
  testNetwork.addSite(HOST, (_, response) => response.end("proxied"));
  const [directServer, localhostServer] = [await startHttpsServer(), await startHttpsServer(undefined, "localhost")];
  const fetchBody = async (proxy, url = directServer.url) =>
    String((await createLoopbackClient({ proxy }).request(url, REQUEST_OPTIONS)).body);
  for (const setting of [testNetwork.proxyUrl, new URL(testNetwork.proxyUrl).host]) {
    vi.stubEnv("HTTPS_PROXY", setting);
    expect([await fetchBody("environment"), await fetchBody(undefined)]).toEqual(["proxied", "ok"]);
  }
  expect(await fetchBody("environment", `https://localhost:${localhostServer.port}`)).toBe("ok");
  vi.stubEnv("NO_PROXY", HOST);
  expect(await fetchBody("environment")).toBe("ok");
});

it("sends the proxy credentials, and omits them from the error", async () => {
  const authorizations = [];
  const proxy = await listenOnLoopback(
    createHttpServer().on("connect", ({ headers }, socket) => {
      authorizations.push(headers["proxy-authorization"]);
      socket.end("HTTP/1.1 407 No\r\n\r\n");
    }),
  );
  const pendingResponse = createLoopbackClient({ proxy: `http://me:p%40ss@127.0.0.1:${proxy.port}` }).request(
    `https://${HOST}`,
    REQUEST_OPTIONS,
  );
  await expect(pendingResponse).rejects.toThrow("through the outbound proxy failed (status 407)");
  expect(authorizations).toEqual([`Basic ${btoa("me:p@ss")}`]);
});

it.each([
  ["refuses", "http", () => createTcpServer((socket) => socket.end("HTTP/1.1 403 No\r\n\r\n"))],
  ["closes the connection", "http", () => createTcpServer((socket) => socket.destroy())],
  ["sends invalid HTTP", "http", () => createTcpServer((socket) => socket.end("hello"))],
  ["has a certificate for another name", "https", async () => createServer(await issueCertificate(HOST))],
])("does not disclose the address of a proxy that %s", async (_, scheme, createProxyServer) => {
  const { port } = await listenOnLoopback(await createProxyServer());
  const pendingResponse = createLoopbackClient({ proxy: `${scheme}://127.0.0.1:${port}` }).request(
    `https://${HOST}`,
    REQUEST_OPTIONS,
  );
  const { problem } = await pendingResponse.catch((error) => error);
  expect(problem.message).toMatch(
    /^The connection to site.example:443 through the outbound proxy failed \([\w ]+\)\.$/,
  );
  expect(JSON.stringify(problem)).not.toMatch(new RegExp(`127|${port}`));
});

it("tunnels through an HTTPS proxy", async () => {
  const targetServer = await startHttpsServer();
  const proxy = createServer(await issueCertificate("localhost")).on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(targetServer.port, "127.0.0.1"), socket, () => {});
  });
  const { port } = await listenOnLoopback(proxy);
  const response = await createLoopbackClient({ proxy: `https://localhost:${port}` }).request(
    `https://${HOST}`,
    REQUEST_OPTIONS,
  );
  expect(String(response.body)).toBe("ok");
});
