import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { hostileResponders } from "../../support/hostile-responders.ts";
import { issueCertificate } from "../../support/test-network.ts";
import { buildDescriptor, buildRegistry, SUFFIX, tools } from "./holders.ts";

// Serves the generated holders. It shares the CPU with the measured process, so it does minimal work.
const JSON_TYPE = { "content-type": "application/json" };
const toolList = JSON.stringify({ tools });

/** Even holders answer as the official SDK does by default, with a session and events; odd ones with plain JSON. */
function handleRequest(request, response, body) {
  const { host } = request.headers;
  const index = Number(host.match(/\d+/)[0]);
  if (request.url !== "/mcp") recordCheck(index);
  else if (hostileResponders[getHostileBehavior(index)]) return hostileResponders[getHostileBehavior(index)](response);
  if (request.url !== "/mcp") return response.writeHead(200, JSON_TYPE).end(JSON.stringify(buildDescriptor(index)));
  if (request.method !== "POST") return response.writeHead(request.method === "DELETE" ? 200 : 405).end();
  const { id, method, params } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  const serverInfo = { name: host, version: "1.0.0" };
  const result =
    method === "initialize"
      ? JSON.stringify({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo })
      : getHostileBehavior(index)
        ? cyclicToolList
        : toolList;
  const message = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`;
  if (index % 2) return response.writeHead(200, JSON_TYPE).end(message);
  response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": `session-${index}` });
  return response.end(`event: message\ndata: ${message}\n\n`);
}

// On a message from the parent, odd holders become hostile. Even holders record when they are checked.
const cyclicSchema = { $ref: "#/$defs/a", $defs: { a: { allOf: [{ $ref: "#/$defs/a" }, { $ref: "#" }] } } };
const cyclicToolList = JSON.stringify({ tools: tools.map(({ name }) => ({ name, inputSchema: cyclicSchema })) });
const HOSTILE_BEHAVIORS = [...Object.keys(hostileResponders), "cyclic", "unresolved"];
const checkTimesByIndex = new Map();
let [isHostile, maxCheckGapMs] = [false, 0];
const getHostileBehavior = (index) =>
  isHostile && index % 2 ? HOSTILE_BEHAVIORS[index % HOSTILE_BEHAVIORS.length] : undefined;

function recordCheck(index) {
  if (index % 2) return;
  maxCheckGapMs = Math.max(maxCheckGapMs, Date.now() - (checkTimesByIndex.get(index) ?? Date.now()));
  checkTimesByIndex.set(index, Date.now());
}

const httpsServer = createHttpsServer(await issueCertificate(`*.${SUFFIX}`), (request, response) => {
  let body = "";
  request.on("data", (chunk) => (body += chunk)).on("end", () => handleRequest(request, response, body));
});
const proxy = createTcpServer({ noDelay: true }, (socket) => {
  socket.on("error", () => socket.destroy());
  socket.once("data", (head) => {
    // Simulates a proxy that waits for a slow name server.
    if (getHostileBehavior(Number(String(head).match(/\d+/)[0])) === "unresolved") return;
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    httpsServer.emit("connection", socket);
  });
});
const registryBody = Buffer.from(JSON.stringify(buildRegistry(Number(process.argv[2]))));
const registry = createHttpServer(({ url }, response) =>
  url === "/registry.json" ? response.writeHead(200, JSON_TYPE).end(registryBody) : response.writeHead(404).end(),
);

async function listenOnLoopback(server) {
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

process.on("message", (enableHostile) => {
  isHostile ||= enableHostile;
  process.send({ maxCheckGapMs: Math.max(maxCheckGapMs, Date.now() - Math.min(...checkTimesByIndex.values())) });
  maxCheckGapMs = 0;
});
process.on("disconnect", () => process.exit());
process.send({
  proxyUrl: await listenOnLoopback(proxy),
  registryUrl: `${await listenOnLoopback(registry)}/registry.json`,
});
