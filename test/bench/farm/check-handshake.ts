import { once } from "node:events";
import { connect } from "node:net";
import tls from "node:tls";
import { checkAll, proxyUrl } from "./check-all.ts";

// The lower bound of any check: one tunnel and one verified TLS handshake, with no request.
const { hostname, port } = new URL(proxyUrl);
const secureContext = tls.createSecureContext();

await checkAll(async (host) => {
  const tunnel = connect(Number(port), hostname);
  tunnel.write(`CONNECT ${host}:443 HTTP/1.1\r\n\r\n`);
  await once(tunnel, "data");
  const socket = tls.connect({ socket: tunnel, servername: host, secureContext });
  await once(socket, "secureConnect");
  socket.destroy();
  return socket.authorized;
});
