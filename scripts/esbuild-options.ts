import type { BuildOptions } from "esbuild";

/** Options for all code that runs in Node. With code splitting, a command loads only the chunks that it uses. */
export const nodeOptions = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  chunkNames: "chunks/[name]-[hash]",
  // Less source text lowers the proxy's memory. Identifiers are kept for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  logLevel: "warning",
} satisfies BuildOptions;

/** Options for artifacts that are installed without node_modules, and therefore contain their libraries. */
export const standaloneOptions = {
  ...nodeOptions,
  // Only `isto serve` loads the first two, and Electron provides the third.
  external: ["node-sqlite3-wasm", "pg-native", "electron"],
  // CommonJS libraries expect these three module-scope variables.
  define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
} satisfies BuildOptions;

export const browserOptions = {
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
} satisfies BuildOptions;
