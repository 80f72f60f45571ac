import { buildCode } from "./build-code.ts";

await buildCode();
console.log("Built dist/. Waiting for changes.");
