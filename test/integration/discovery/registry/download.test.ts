import { gzipSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { downloadRegistry } from "../../../../discovery/registry/download.ts";
import { readRegistry } from "../../../../discovery/registry/read.ts";
import { parseSource } from "../../../../discovery/registry/source.ts";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { formatRegistryUserAgent } from "../../../../schemas/rules/protocol.ts";
import {
  buildEntry,
  buildRegistry,
  createSigner,
  useResolverFixture,
} from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();

function downloadWithClient(address, clientOptions, mapEntry) {
  const httpClient = createHttpClient(clientOptions);
  onTestFinished(() => httpClient.close());
  return downloadRegistry(httpClient, parseSource(address), { now: fixture.now }, mapEntry);
}

it.each(["unsigned", "signed"])("sends the same requests from a mirror as from an agent (%s)", async (kind) => {
  const [registry, signer] = [await fixture.startRegistry(), await createSigner()];
  await registry.publishSigned(signer, [buildEntry("a.example")]);
  const address = kind === "signed" ? `${registry.url}#key=${signer.key}` : registry.url;
  const requests = [];
  registry.onRequest = (_, { method, url, httpVersion, rawHeaders }) =>
    requests.push([method, url, httpVersion, ...rawHeaders]);

  await fixture.createResolver({ registries: [address], proxy: undefined }).refresh();
  const agentRequests = requests.splice(0);
  await downloadWithClient(address, { profile: "registry", userAgent: formatRegistryUserAgent("https://m.example") });
  expect(agentRequests).toHaveLength(kind === "signed" ? 2 : 1);
  expect(requests).toEqual(agentRequests);
});

it("fails after the request timeout when a body stalls", async () => {
  const origin = await fixture.testNetwork.serveHttp((_, response) => response.writeHead(200).write(buildRegistry([])));
  await expect(downloadWithClient(origin, { timeouts: { requestMs: 200 } })).rejects.toThrow("no data for 0.2 seconds");
});

it("maps entries before the rest of the list has been sent", async () => {
  const text = buildRegistry([buildEntry("a.example"), buildEntry("b.example")]);
  const splitOffset = text.indexOf("b.example");
  let sendRest;
  const origin = await fixture.testNetwork.serveHttp((_, response) => {
    response.write(text.slice(0, splitOffset));
    sendRest = () => response.end(text.slice(splitOffset));
  });
  const { document } = await downloadWithClient(origin, {}, ({ id }) => {
    if (id === "a.example") sendRest();
    return id;
  });
  expect(document.entries).toEqual(["a.example", "b.example"]);
});

it.each([
  ["plain", (text) => text, {}],
  ["compressed", gzipSync, { "content-encoding": "gzip" }],
])(
  "reads all of a %s list of many chunks from a server that then closes the connection",
  async (_, encode, headers) => {
    const text = buildRegistry(Array.from({ length: 600 }, (_, index) => buildEntry(`h${index}.example`)));
    const origin = await fixture.testNetwork.serveHttp((_, response) =>
      response.writeHead(200, { ...headers, connection: "close" }).end(encode(text)),
    );
    expect((await downloadWithClient(origin)).document).toStrictEqual(readRegistry(Buffer.from(text)));
  },
);

it("reports an altered signed list by its hash, even if it is not JSON", async () => {
  const [registry, signer] = [await fixture.startRegistry(), await createSigner()];
  await registry.publishSigned(signer, [buildEntry("a.example")]);
  const jws = await (await fetch(new URL("registry.jws", registry.url))).text();
  const origin = await fixture.testNetwork.serveHttp(({ url }, response) =>
    response.end(url.endsWith(".jws") ? jws : '{"entries":[1,,'),
  );
  await expect(downloadWithClient(`${origin}#key=${signer.key}`)).rejects.toThrow("The list was altered");
});
