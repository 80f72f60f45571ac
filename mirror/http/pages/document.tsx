import { createHash } from "node:crypto";
import type { ComponentChildren } from "preact";
import { render } from "preact-render-to-string";
import { STYLE } from "./style.ts";

/** The policy allows no script and no subresource, so injected markup could have no effect. */
export const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": `default-src 'none'; style-src ${toCspHash(STYLE)}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-cache",
};

const HEAD = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><style>${STYLE}</style>`;

/** `PAGE_HEADERS` with a policy that also allows this inline script. */
export function getScriptPageHeaders(script: string): typeof PAGE_HEADERS {
  const policy = `${PAGE_HEADERS["content-security-policy"]}; script-src ${toCspHash(script)}`;
  return { ...PAGE_HEADERS, "content-security-policy": policy };
}

export interface HeadOptions {
  /** An inline script, which is trusted and not escaped. The page must work without it. */
  script?: string;
  /** The Atom feed that feed readers discover. */
  feedPath?: string;
}

export function renderDocument(title: string, body: ComponentChildren, { script, feedPath }: HeadOptions = {}): string {
  const feedLink = feedPath ? render(<link rel="alternate" type="application/atom+xml" href={feedPath} />) : "";
  const head = `${HEAD}${render(<title>{title}</title>)}${feedLink}${script ? `<script type="module">${script}</script>` : ""}`;
  return `<!doctype html><html lang="en"><head>${head}</head>${render(<body>{body}</body>)}</html>`;
}

function toCspHash(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}
