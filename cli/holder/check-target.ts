import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { validateUrl } from "../../net/http/url-policy.ts";
import { getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { isLoopbackUrl, parseHost } from "../../schemas/rules/hosts.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { quoteText } from "../../schemas/rules/text.ts";

/** What `isto check` checks. For a file or a URL, `host` is the value of `--host`. */
export type CheckTarget =
  | { kind: "host"; host: string }
  | { kind: "file"; host: string | undefined; bytes: Uint8Array }
  | { kind: "url"; host: string | undefined; url: string };

// A mistyped file name must not be resolved as a host. `example.com/x.json` is a pasted URL.
const FILE_PATH = /^([./~\\]|[a-z]:[/\\](?!\/))|^([^./]*\/.*|[^/]*)\.json$/i;

export async function readCheckTarget(
  argument: string | undefined,
  options: { host?: string; url?: string },
): Promise<CheckTarget> {
  const host = options.host === undefined ? undefined : parseHost(options.host);
  if (argument === undefined) {
    if (options.url === undefined) throw new IstoError("input", "Specify a host, a descriptor file or --url.");
    return { kind: "url", host, url: parseServerUrl(options.url) };
  }
  if (options.url !== undefined) throw new IstoError("input", "Specify either a host or file, or --url, not both.");
  const stats = await stat(argument).catch(() => undefined);
  if (stats?.isFile() || (!argument.includes("://") && FILE_PATH.test(argument))) {
    return { kind: "file", host, bytes: await readDescriptorFile(argument) };
  }
  const url = parseUrlInput(argument);
  if (url?.port && isLoopbackUrl(url)) {
    throw new IstoError("input", `To check a server in development, run isto check --url ${url.href}`);
  }
  const targetHost = parseHost(argument);
  if (host === undefined || host === targetHost) return { kind: "host", host: targetHost };
  throw new IstoError("input", `--host ${host} applies to a descriptor file or --url, not to the host ${targetHost}.`);
}

function parseServerUrl(input: string): string {
  return validateUrl(parseUrlInput(input)?.href ?? input, "trusted", () => false).href;
}

/** Without a scheme, `localhost:3000/mcp` means HTTP and any other host means HTTPS. */
function parseUrlInput(input: string): URL | null {
  const text = input.trim();
  if (text.includes("://")) return URL.parse(text);
  const httpUrl = URL.parse(`http://${text}`);
  return isLoopbackUrl(httpUrl) ? httpUrl : URL.parse(`https://${text}`);
}

async function readDescriptorFile(path: string): Promise<Uint8Array> {
  try {
    // `end` is inclusive, so an oversized file yields one byte more than the limit.
    return await buffer(createReadStream(path, { end: limits.descriptorBytes }));
  } catch (cause) {
    const reason = getErrorCode(cause) === "ENOENT" ? "there is no such file" : getErrorMessage(cause);
    throw new IstoError("input", `${quoteText(path)} can't be read: ${reason}.`, { cause });
  }
}
