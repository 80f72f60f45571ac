import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { request as sendRequest } from "undici";
import type { Descriptor } from "../schemas/json/generated/holder-descriptor.ts";
import { IstoError } from "../schemas/rules/errors.ts";
import { DESCRIPTOR_PATH } from "../schemas/rules/protocol.ts";
import { quoteText } from "../schemas/rules/text.ts";
import { buildDescriptor } from "./holder/holder.ts";
import { sendJson } from "./loopback.ts";
import type { SiteHandler } from "./tunnel.ts";

/** A developer's own MCP server (`--holder URL`), listed under a `.example` host with a generated descriptor. */
export interface ExternalHolder {
  host: string;
  targetUrl: URL;
  descriptor: Descriptor;
}

export function createExternalHolder(url: string, index: number): ExternalHolder {
  const targetUrl = URL.parse(url);
  if (!targetUrl || !["http:", "https:"].includes(targetUrl.protocol)) {
    const expected = "an HTTP URL such as http://localhost:3000/mcp";
    throw new IstoError("input", `--holder must be ${expected}; received ${quoteText(url)}.`);
  }
  const host = `my-holder-${index + 1}.example`;
  const descriptor = buildDescriptor({
    host,
    operator: `Your server at ${targetUrl.host}`,
    countries: ["SK", "CZ"],
    categories: ["vehicle", "property"],
    languages: ["sk", "cs", "en"],
  });
  return { host, targetUrl, descriptor };
}

/** Serves the descriptor and forwards every other request to `targetUrl`. */
export function createExternalHolderHandler({ host, targetUrl, descriptor }: ExternalHolder): SiteHandler {
  return async (request, response) => {
    if (request.url === DESCRIPTOR_PATH) return sendJson(response, 200, descriptor);
    const body = await buffer(request);
    const reply = await sendRequest(targetUrl, {
      method: request.method,
      headers: {
        ...request.headers,
        host: targetUrl.host,
        "accept-encoding": "identity",
        "transfer-encoding": undefined,
      },
      body: body.length > 0 ? body : undefined,
    });
    const { "content-length": _length, "transfer-encoding": _encoding, ...headers } = reply.headers;
    response.writeHead(reply.statusCode, headers).on("close", () => reply.body.destroy());
    // §2.2: a resolver accepts a consent link only on the listed host. Lines are the unit of both SSE and JSON replies.
    for await (const line of createInterface({ input: reply.body, crlfDelay: Infinity })) {
      response.write(`${line.replaceAll(`${targetUrl.origin}/`, `https://${host}/`)}\n`);
    }
    return response.end();
  };
}
