import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { createTempDirectory, runIsto } from "../../support/cli.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import { findFreePort } from "../../support/free-port.ts";
import { describeWith, findProgram, repositoryRoot } from "../../support/prerequisites.ts";
import { startRegistryServer } from "../../support/registry-server.ts";
import { issueCertificate, startTestNetwork } from "../../support/test-network.ts";

const nginx = findProgram("nginx");
const systemdAnalyze = findProgram("systemd-analyze");

describeWith({ "systemd-analyze": systemdAnalyze }, "deploy/isto.service", () => {
  it("passes systemd-analyze verify", () => {
    const { status, stderr } = spawnSync(systemdAnalyze, ["verify", join(repositoryRoot, "deploy/isto.service")], {
      encoding: "utf8",
    });
    expect(stderr).not.toContain("isto.service");
    expect(status).toBe(0);
  });
});

describeWith({ nginx }, "the settings and the TLS front end of docs/installing.md", () => {
  const directory = createTempDirectory();
  let testNetwork, registryServer, nginxProcess, origin;

  beforeAll(async () => {
    testNetwork = await startTestNetwork();
    const port = await findFreePort();
    origin = `https://localhost:${port}`;
    const settings = readCodeBlocks("docs/installing.md", "ini")[0].replace("https://registry.example", origin);
    const lines = settings.trim().split("\n");
    registryServer = await startRegistryServer(testNetwork, [], {
      env: Object.fromEntries(lines.map((line) => line.split("="))),
    });
    nginxProcess = await startNginx(port);
    await vi.waitFor(() => fetch(`${origin}/healthz`), 30_000);
  });
  afterAll(() =>
    Promise.all([registryServer?.stop(), nginxProcess?.kill() && once(nginxProcess, "close"), testNetwork.close()]),
  );

  async function startNginx(port) {
    const { key, cert } = await issueCertificate("localhost");
    writeFileSync(join(directory, "privkey.pem"), key);
    writeFileSync(join(directory, "fullchain.pem"), cert);
    const serverConfig = readCodeBlocks("docs/installing.md", "nginx")[0]
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace("http://127.0.0.1:8080", registryServer.url)
      .replaceAll("/etc/ssl/isto", directory);
    const tempPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
    const mainConfig = "daemon off; master_process off; pid nginx.pid; error_log log; events {}";
    writeFileSync(
      join(directory, "nginx.conf"),
      `${mainConfig} http { access_log log; ${tempPaths.join("")}\n${serverConfig} }`,
    );
    return spawn(nginx, ["-p", directory, "-e", "stderr", "-c", "nginx.conf"], { stdio: "inherit" });
  }

  const postJson = (path, body, headers = {}) =>
    fetch(origin + path, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
      body: JSON.stringify(body),
    });

  it("lists a holder, and serves it to a pinned agent and over MCP", async () => {
    testNetwork.addHolder("auta.example");
    expect((await postJson("/registry/v0/submit", { host: "auta.example" })).status).toBe(200);
    const pin = (await registryServer.runAdminCli("pin")).stdout.trim();
    expect(pin).toContain(`${origin}/registry.json#key=`);
    expect((await runIsto(["find", "SK", "vehicle", "--registry", pin])).stdout).toContain("auta.example");
    const params = { name: "registry_find_holders", arguments: { country: "SK", category: "vehicle" } };
    const reply = await postJson("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params });
    expect(await reply.text()).toContain("auta.example");
    expect(await (await fetch(`${origin}/registry/terms`)).text()).toContain("Example Registry");
  });

  it("counts failed submissions by the real client address despite a spoofed header, and logs no address (§9.3)", async () => {
    const statuses = [];
    for (let index = 0; index < 31; index++) {
      const spoofedHeaders = { "x-forwarded-for": `203.0.113.${index}` };
      statuses.push((await postJson("/registry/v0/submit", { host: `gone${index}.example` }, spoofedHeaders)).status);
    }
    expect(statuses).toEqual([...Array(30).fill(422), 429]);
    expect(readFileSync(join(directory, "log"), "utf8")).toBe("");
  });
});
