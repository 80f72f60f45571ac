// In an ES module that esbuild has bundled, require() throws unless the host defines it, and CommonJS dependencies
// such as undici need it for Node's built-in modules. In every other kind of bundle this file has no effect.
try {
  require("node:os");
} catch {
  globalThis.require = process.getBuiltinModule;
}
