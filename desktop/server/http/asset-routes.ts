import type { FastifyInstance } from "fastify";
import { css, js } from "../generated/ui.ts";

const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Isto</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="app.css">
<script type="module" src="app.js"></script>
<body></body>
</html>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#14655a"/>
<path d="M16 8.5v.01M16 15v9" stroke="#fff" stroke-width="4" stroke-linecap="round"/></svg>`;

const ASSETS = [
  ["/", "text/html", HTML],
  ["/app.js", "text/javascript", js],
  ["/app.css", "text/css", css],
  ["/icon.svg", "image/svg+xml", ICON],
] as const;

export function addAssetRoutes(scope: FastifyInstance): void {
  for (const [path, type, text] of ASSETS) {
    // Without the trailing slash, relative URLs would resolve outside the secret prefix.
    scope.get(path, { prefixTrailingSlash: "slash" }, (_, reply) => reply.type(`${type}; charset=utf-8`).send(text));
  }
}
