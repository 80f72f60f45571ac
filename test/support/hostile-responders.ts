import { gzipSync } from "node:zlib";

const JSON_TYPE = { "content-type": "application/json" };
const gzipBomb = gzipSync(Buffer.alloc(100_000_000, " "));
const paddingChunk = Buffer.alloc(16_384, " ");

/** Response handlers that try to exhaust the time or the memory of a client. */
export const hostileResponders = {
  neverRespond() {},
  sendBodySlowly(response) {
    response.writeHead(200, JSON_TYPE);
    const timer = setInterval(() => response.write(" "), 500);
    response.on("close", () => clearInterval(timer));
  },
  sendInfiniteBody(response) {
    const writeUntilFull = () => {
      while (!response.destroyed && response.write(paddingChunk));
    };
    response.writeHead(200, JSON_TYPE).on("drain", writeUntilFull);
    writeUntilFull();
  },
  sendGzipBomb: (response) => response.writeHead(200, { ...JSON_TYPE, "content-encoding": "gzip" }).end(gzipBomb),
  sendDeeplyNestedJson: (response) =>
    response.writeHead(200, JSON_TYPE).end(`${"[".repeat(30_000)}${"]".repeat(30_000)}`),
};
