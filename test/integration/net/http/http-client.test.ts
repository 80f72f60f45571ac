import { createServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { brotliCompressSync, constants, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { BYTES_PER_TURN } from "../../../../net/http/send-request.ts";
import { createCertificateAuthority, createCertificateIssuer } from "../../../../sandbox/certificate-authority.ts";
import {
  createLoopbackClient,
  getFailure,
  HOST,
  listenOnLoopback,
  REQUEST_OPTIONS,
  startHttpsServer,
} from "../../../support/net/http-fixtures.ts";

describe("§9.2: address policy", () => {
  it("does not connect to a name that resolves to a blocked address", async () => {
    const server = await startHttpsServer();
    const client = createLoopbackClient({ allowNetwork: [] });
    expect(await getFailure(client.request(server.url, REQUEST_OPTIONS))).toEqual(["address-refused", false]);
    expect(await getFailure(client.request(`https://a.localhost:${server.port}`, REQUEST_OPTIONS))).toEqual([
      "address-refused",
      false,
    ]);
    expect([
      await client.isUrlBlocked(server.url, "webhook"),
      await createLoopbackClient().isUrlBlocked(server.url, "webhook"),
    ]).toEqual([true, false]);
    expect(server.connectionCount).toBe(0);
  });

  it("prevents DNS rebinding: connects to the validated address, and validates each new connection", async () => {
    const server = await startHttpsServer((_, response) => response.setHeader("connection", "close").end());
    const lookup = vi.fn(async () => ["no longer allowed"]).mockResolvedValueOnce(["127.0.0.1"]);
    const client = createLoopbackClient({ lookup });
    expect((await client.request(server.url, REQUEST_OPTIONS)).status).toBe(200);
    expect(lookup).toHaveBeenCalledTimes(1);
    expect(await getFailure(client.request(server.url, REQUEST_OPTIONS))).toEqual(["address-refused", false]);
  });

  it("does not reuse a trusted URL's connection for an untrusted URL", async () => {
    const server = await startHttpsServer();
    const client = createLoopbackClient({ allowNetwork: [] });
    expect((await client.request(server.url, { ...REQUEST_OPTIONS, urlPolicy: "trusted" })).status).toBe(200);
    expect(await getFailure(client.request(server.url, REQUEST_OPTIONS))).toEqual(["address-refused", false]);
  });

  it("returns a redirect without following it", async () => {
    const server = await startHttpsServer((_, response) => response.writeHead(302, { location: "/next" }).end());
    expect(await createLoopbackClient().request(server.url, REQUEST_OPTIONS)).toMatchObject({
      status: 302,
      headers: { location: "/next" },
    });
    expect(server.requests).toHaveLength(1);
  });

  it("rejects a certificate from an unknown CA", async () => {
    const issueUntrustedCertificate = await createCertificateIssuer(await createCertificateAuthority());
    const server = await listenOnLoopback(createServer(await issueUntrustedCertificate(HOST)));
    expect(await getFailure(createLoopbackClient().request(server.url, REQUEST_OPTIONS))).toEqual(["tls", false]);
  });

  it("reports a DNS failure and a certificate name mismatch", async () => {
    const server = await startHttpsServer(undefined, "other.example");
    expect(
      await getFailure(createLoopbackClient({ lookup: async () => [] }).request(server.url, REQUEST_OPTIONS)),
    ).toEqual(["dns", false]);
    await expect(createLoopbackClient().request(server.url, REQUEST_OPTIONS)).rejects.toThrow(
      /TLS handshake.*ALTNAME_INVALID/,
    );
    expect(server.requests).toEqual([]);
  });
});

describe("§9.2: response limits", () => {
  const compressBrotli = (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } });
  const encoders = Object.entries({
    identity: (bytes) => bytes,
    gzip: gzipSync,
    deflate: deflateSync,
    br: compressBrotli,
  });

  it.each(encoders)(
    "%s: the limit counts decoded bytes, exactly, and stops a decompression bomb",
    async (encoding, encode) => {
      const server = await startHttpsServer(({ url }, response) =>
        response.setHeader("content-encoding", encoding).end(encode(Buffer.alloc(Number(url.slice(1))))),
      );
      expect((await createLoopbackClient().request(`${server.url}1024`, REQUEST_OPTIONS)).body).toEqual(
        Buffer.alloc(1024),
      );
      for (const size of [1025, 8_000_000]) {
        expect(await getFailure(createLoopbackClient().request(server.url + size, REQUEST_OPTIONS))).toEqual([
          "too-large",
          true,
        ]);
      }
    },
  );

  it.each(["gzip", "zstd", "constructor"])(
    "rejects a body that is not valid for Content-Encoding %s",
    async (encoding) => {
      const server = await startHttpsServer((_, response) =>
        response.setHeader("content-encoding", encoding).end("plain"),
      );
      expect(await getFailure(createLoopbackClient().request(server.url, REQUEST_OPTIONS))).toEqual([
        "content-encoding",
        true,
      ]);
    },
  );

  it("aborts an infinite body at maxBytes and names the limit", async () => {
    const server = await startHttpsServer((_, response) => {
      const writeChunk = () => response.write("x".repeat(65_536));
      response.on("drain", writeChunk);
      writeChunk();
    });
    await expect(createLoopbackClient().request(server.url, REQUEST_OPTIONS)).rejects.toThrow(
      "larger than the limit of 1 KB",
    );
    await expect.poll(() => server.openSockets.size).toBe(0);
  });

  it("applies timeoutMs to the whole response, not to each chunk", async () => {
    const server = await startHttpsServer((_, response) => {
      const timer = setInterval(() => response.write("x"), 20);
      response.on("close", () => clearInterval(timer));
    });
    expect(
      await getFailure(createLoopbackClient().request(server.url, { ...REQUEST_OPTIONS, timeoutMs: 1000 })),
    ).toEqual(["timeout", true]);
  });

  it("returns an error status even if its body exceeds maxBytes", async () => {
    const server = await startHttpsServer((_, response) => response.writeHead(403).end("x".repeat(100_000)));
    expect((await createLoopbackClient().request(server.url, REQUEST_OPTIONS)).status).toBe(403);
  });

  it("rejects a truncated body with sent: true", async () => {
    const server = await startHttpsServer((_, response) => response.write("half", () => response.destroy()));
    expect(await getFailure(createLoopbackClient().request(server.url, REQUEST_OPTIONS))).toEqual(["connection", true]);
  });
});

describe("connections", () => {
  it("times out a stalled handshake with sent: false, and closes its socket", async () => {
    const server = await listenOnLoopback(createTcpServer((socket) => socket.resume()));
    expect(
      await getFailure(createLoopbackClient({ timeouts: { requestMs: 300 } }).request(server.url, REQUEST_OPTIONS)),
    ).toEqual(["connect-timeout", false]);
    await expect.poll(() => server.openSockets.size).toBe(0);
  });

  it("never sends a request that is aborted while connecting", async () => {
    const server = await startHttpsServer();
    const controller = new AbortController();
    const lookup = async () => {
      controller.abort();
      return ["127.0.0.1"];
    };
    const client = createLoopbackClient({ lookup: (name) => Promise.resolve(name).then(lookup) });
    const cancelled = client.request(`${server.url}cancelled`, { ...REQUEST_OPTIONS, signal: controller.signal });
    expect(await getFailure(cancelled)).toEqual(["cancelled", false]);
    await client.request(server.url, REQUEST_OPTIONS);
    expect(server.requests.map(({ url }) => url)).toEqual(["/"]);
  });

  it("reuses a connection, is not blocked by a hanging request, and closes every connection", async () => {
    const server = await startHttpsServer(({ url }, response) => url === "/hang" || response.end());
    const client = createLoopbackClient();
    const hangingRequest = getFailure(client.createScopedClient(60_000).request(`${server.url}hang`, REQUEST_OPTIONS));
    await expect.poll(() => server.requests.length).toBe(1);
    for (let index = 0; index < 3; index++) await client.request(server.url, REQUEST_OPTIONS);
    expect(server.connectionCount).toBe(2);
    await client.close();
    expect(await hangingRequest).toEqual(["cancelled", true]);
    await expect.poll(() => server.openSockets.size).toBe(0);
  });

  it("applies one deadline to all requests of a scoped client", async () => {
    const server = await startHttpsServer(() => {});
    const scopedClient = createLoopbackClient().createScopedClient(100);
    expect((await getFailure(scopedClient.request(server.url, REQUEST_OPTIONS)))[0]).toBe("check-timeout");
    expect((await getFailure(scopedClient.request(server.url, REQUEST_OPTIONS)))[0]).toBe("check-timeout");
  });
});

it("reads a response that arrived while the process was blocked for longer than timeoutMs", async () => {
  const server = await startHttpsServer((_, response) =>
    response.end("ok", () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500)),
  );
  expect(String((await createLoopbackClient().request(server.url, { ...REQUEST_OPTIONS, timeoutMs: 1000 })).body)).toBe(
    "ok",
  );
});

it("refuses a body at its first byte if Content-Length exceeds maxBytes", async () => {
  const server = await startHttpsServer((_, response) => response.writeHead(200, { "content-length": 101 }).write("x"));
  const options = { ...REQUEST_OPTIONS, maxBytes: 100 };
  expect(await getFailure(createLoopbackClient().request(server.url, options))).toEqual(["too-large", true]);
});

describe("onBodyChunk", () => {
  const body = "x".repeat(BYTES_PER_TURN);
  it.each([
    ["Content-Length", `content-length: ${body.length}\r\n\r\n${body}`],
    ["chunked encoding", `transfer-encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`],
    ["the end of the connection", `connection: close\r\n\r\n${body}`],
  ])("receives a whole body delimited by %s, if the server closes the connection at once", async (_, framedBody) => {
    const server = await startHttpsServer(({ socket }) =>
      socket.end(`HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n${framedBody}`),
    );
    const chunks = [];
    const options = { ...REQUEST_OPTIONS, maxBytes: body.length, onBodyChunk: (chunk) => chunks.push(chunk) };
    expect((await createLoopbackClient().request(server.url, options)).status).toBe(200);
    expect(String(Buffer.concat(chunks))).toBe(body);
  });

  it("receives many small HTTP chunks in each turn of the event loop", async () => {
    const chunkCount = 4000;
    const framedBody = `${"a\r\n0123456789\r\n".repeat(chunkCount)}0\r\n\r\n`;
    const server = await startHttpsServer(({ socket }) =>
      socket.end(`HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n${framedBody}`),
    );
    let [byteCount, turnCount] = [0, 0];
    let isTurnCounted = false;
    function onBodyChunk(chunk) {
      byteCount += chunk.length;
      if (isTurnCounted) return;
      isTurnCounted = true;
      turnCount++;
      setImmediate(() => (isTurnCounted = false));
    }
    await createLoopbackClient().request(server.url, { ...REQUEST_OPTIONS, maxBytes: framedBody.length, onBodyChunk });
    expect(byteCount).toBe(10 * chunkCount);
    expect(turnCount).toBeLessThan(chunkCount / 10);
  });
});
