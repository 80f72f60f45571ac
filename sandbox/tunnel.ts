import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { CertificateIssuer } from "./certificate-authority.ts";
import { serveOnLoopback } from "./loopback.ts";

export type SiteHandler = (request: IncomingMessage, response: ServerResponse) => unknown;

export interface Tunnel {
  /** The value for `HTTPS_PROXY`. */
  url: string;
  /** Request handlers by hostname. The map may be modified at any time. */
  sites: Map<string, SiteHandler>;
  close(): Promise<void>;
}

/** A CONNECT proxy that terminates TLS in this process. It opens no outbound connection. */
export async function startTunnel(issueCertificate: CertificateIssuer): Promise<Tunnel> {
  const sites = new Map<string, SiteHandler>();
  const secureContexts = new LRUCache<string, SecureContext>({
    max: 50_000,
    fetchMethod: async (host) => createSecureContext(await issueCertificate(host)),
  });
  const httpsServer = createServer(
    {
      SNICallback: (host, callback) =>
        void secureContexts.fetch(host).then((context) => callback(null, context), callback),
    },
    async (request, response) => {
      const handleRequest = sites.get(parseHostname(request.headers.host));
      // A removed site must also fail on existing keep-alive connections.
      if (!handleRequest) return response.destroy();
      try {
        await handleRequest(request, response);
      } catch {
        response.destroy();
      }
    },
  );
  const { url, server, close } = await serveOnLoopback((_request, response) => {
    response.writeHead(405, { allow: "CONNECT" }).end("This proxy only tunnels HTTPS to the sandbox's own sites.\n");
  });
  server.on("connect", (request, socket) => {
    socket.on("error", () => socket.destroy());
    if (!sites.has(parseHostname(request.url)))
      return socket.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n");
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    return httpsServer.emit("connection", socket);
  });
  return { url, sites, close };
}

function parseHostname(authority = ""): string {
  return authority.replace(/\.?(:\d+)?$/, "").toLowerCase();
}
