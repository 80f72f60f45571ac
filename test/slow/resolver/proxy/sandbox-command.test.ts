import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, it, onTestFinished } from "vitest";
import { connectOverHttp, selectOption } from "../../../support/resolver/proxy/agent-app.ts";
import { startSandbox } from "../../../support/sandbox.ts";

it("publishes a wish through the HTTP proxy command that the sandbox prints", { timeout: 200_000 }, async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.stop());
  const command = sandbox.findCommand("proxy");
  const shell = spawn("sh", ["-c", `${command} --port 0`], { detached: true, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => process.kill(-shell.pid) && once(shell, "close"));
  const [logLine] = await once(createInterface(shell.stdout), "line");

  const headers = { authorization: `Bearer ${command.match(/--host-token (\w+)/)[1]}`, "isto-person": "ana" };
  const app = await connectOverHttp(JSON.parse(logLine).url, { headers, answerForm: selectOption("kombiukazka") });
  await expect
    .poll(() => app.publish())
    .toMatchObject({ outcome: "published", holder: { host: "kombiukazka.example" } });
});
