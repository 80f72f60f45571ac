import { once } from "node:events";
import { connect } from "node:net";

/** Sends a POST to loopback with an incomplete body. `response` resolves to the raw response once the socket closes. */
export async function startStalledPost(port, path, { declaredBytes, sentBytes = 0 }) {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  const chunks = [];
  // The server may reset the connection during the upload.
  socket.on("data", (chunk) => chunks.push(chunk)).on("error", () => {});
  const headers = `Host: localhost\r\nContent-Type: application/json\r\nContent-Length: ${declaredBytes}`;
  socket.write(`POST ${path} HTTP/1.1\r\n${headers}\r\n\r\n`);
  socket.write(Buffer.alloc(sentBytes, " "));
  const response = new Promise((resolve) => socket.on("close", () => resolve(Buffer.concat(chunks).toString())));
  return { socket, response };
}
