import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// Runs in the browser: a chat app with the extension's own bridge, and the least that a host may grant.

/** The specification's default for a view that declares no domains. */
const CSP = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

globalThis.mountView = async ({ html, toolResult, hostContext, capabilities }) => {
  const frame = Object.assign(document.createElement("iframe"), { title: "Isto", sandbox: "allow-scripts" });
  frame.style.cssText = "display: block; width: 100%; height: 0; border: 0";
  document.body.replaceChildren(frame);
  const bridge = new AppBridge(null, { name: "host", version: "1" }, capabilities, { hostContext });
  const createRecorder = (type) => (params) => recordRequest({ type, ...params });
  Object.assign(bridge, {
    // Like some hosts, this one drops a request's `_meta`.
    oncalltool: ({ name, arguments: args }) => callServerTool({ name, arguments: args }),
    onopenlink: createRecorder("open-link"),
    ondownloadfile: createRecorder("download-file"),
    onmessage: createRecorder("message"),
    onupdatemodelcontext: createRecorder("model-context"),
    onsizechange: ({ height }) => (frame.style.height = `${height}px`),
    oninitialized: () => bridge.sendToolInput({ arguments: {} }).then(() => bridge.sendToolResult(toolResult)),
  });
  globalThis.setTheme = (theme) => bridge.setHostContext({ ...hostContext, theme });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${CSP}"><title>`);
};
