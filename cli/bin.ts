#!/usr/bin/env node

// Most of a cached `isto find` is module loading, so scripts/build-code.ts gives it a bundle of its own.
const bundleName = process.argv[2] === "find" ? "find-main" : "main";
await import(new URL(`chunks/${bundleName}.js`, import.meta.url).href);
