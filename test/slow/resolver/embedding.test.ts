import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chromium, launchBrowser, openPage } from "../../support/browser.ts";
import { createTempDirectory, runIsto } from "../../support/cli.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import { initdb, startPostgres } from "../../support/postgres.ts";
import { describeWith, repositoryRoot } from "../../support/prerequisites.ts";
import { QUERY, useSenderFixture, WISH } from "../../support/resolver/intents/sender-fixture.ts";
import { sendJson } from "../../support/scripted-holder.ts";
import { DOWN, ENTER, python3, runInTerminal } from "../../support/terminal.ts";

const fixture = useSenderFixture();
const [terminalExample, webHostExample] = readCodeBlocks("docs/embedding.md", "js");
const [webPageExample] = readCodeBlocks("docs/web.md", "js");
const projectDirectory = createTempDirectory();
const packageDirectory = join(projectDirectory, "node_modules/isto-discovery");

beforeAll(() => {
  for (const name of ["package.json", "dist"]) {
    cpSync(join(repositoryRoot, name), join(packageDirectory, name), { recursive: true });
  }
  symlinkSync(join(repositoryRoot, "node_modules"), join(packageDirectory, "node_modules"), "junction");
});

function writeProjectFile(name, text) {
  const path = join(projectDirectory, name);
  writeFileSync(path, text);
  return path;
}

function runNode(args, env = {}, cwd = projectDirectory) {
  return promisify(execFile)(process.execPath, args, {
    cwd,
    env: { ...process.env, ...fixture.testNetwork.env, ...env },
  });
}

const buildRegistry = (holders) => ({
  version: "0.2",
  attribution: "Test",
  entries: holders.map((holder) => holder.buildEntry()),
});

function addListedHolder(host) {
  const holder = fixture.addHolder({}, host);
  fixture.testNetwork.addSite("registry.example", (_, response) => sendJson(response, buildRegistry([holder])));
  return holder;
}

describeWith({ python3 }, "the terminal example", () => {
  it("publishes a wish in five lines", async () => {
    const holder = addListedHolder();
    const terminal = runInTerminal([], fixture.testNetwork.env, writeProjectFile("terminal.mjs", terminalExample));
    await terminal.pressAfterPrompt("Which holder?", DOWN, ENTER);
    expect([await terminal.waitForExitCode(), terminalExample.trim().split("\n").length]).toEqual([0, 5]);
    expect(terminal.getScreen()).toMatch(/Wish: kombi do 9000 €, Žilina.*consentUrl/s);
    expect(holder.getToolCalls()).toMatchObject([{ arguments: { statement: "kombi do 9000 €, Žilina" } }]);
  });
});

describeWith({ initdb }, "the web host example", () => {
  it("serves each request in another process, and writes nothing to disk", async () => {
    const [holder, server, emptyDirectory] = [addListedHolder(), await startPostgres(), createTempDirectory()];
    onTestFinished(server.close);
    const directories = { HOME: emptyDirectory, XDG_DATA_HOME: emptyDirectory, TMPDIR: emptyDirectory };
    const env = { ...directories, DATABASE_URL: await server.createDatabase() };
    writeProjectFile("host.mjs", webHostExample);
    async function evaluateInHost(expression) {
      const script = `import { notifyPeople, shutDown, submitAnswer, submitWish } from "./host.mjs";
        console.log(JSON.stringify(await ${expression}) ?? "");
        await shutDown();`;
      return JSON.parse((await runNode([writeProjectFile("request.mjs", script)], env, emptyDirectory)).stdout);
    }
    const formatCall = (name, userId, body) => `${name}(${JSON.stringify({ userId })}, ${JSON.stringify(body)})`;

    const { prompt } = await evaluateInHost(formatCall("submitWish", "1", { query: QUERY, wish: WISH }));
    const sent = await evaluateInHost(
      formatCall("submitAnswer", "1", { promptId: prompt.id, answer: { url: holder.url, remember: true } }),
    );
    expect(sent).toMatchObject({ state: "published", wish: WISH, requestIds: [prompt.id] });
    const repeats = ["1", "2"].map((userId) => formatCall("submitWish", userId, { query: QUERY, wish: WISH }));
    const results = await evaluateInHost(`Promise.all([${repeats}])`);
    expect(results).toMatchObject([{ repeated: true }, { outcome: "ask" }]);
    const cancellation = formatCall("submitAnswer", "2", { promptId: results[1].prompt.id });
    expect(await evaluateInHost(cancellation)).toMatchObject({ outcome: "cancelled" });

    holder.recordConsent(sent.intentCode);
    const notification = await evaluateInHost("notifyPeople((...args) => console.log(JSON.stringify(args)))");
    expect(notification).toEqual(["1", holder.host, Array(3).fill(expect.objectContaining({ currency: "EUR" }))]);
    expect([holder.intents.size, readdirSync(emptyDirectory)]).toEqual([1, []]);
  });
});

describeWith({ chromium }, "the web page example (§3)", () => {
  it("runs in a browser with the built file", async () => {
    const holders = [fixture.addHolder({}, "www.a.example"), fixture.addHolder({ countries: ["CZ"] })];
    const importMap = JSON.stringify({ imports: { "isto-discovery/web": "/web.js" } });
    const files = {
      "/": ["text/html", `<script type="importmap">${importMap}</script>`],
      "/web.js": ["text/javascript", readFileSync(join(repositoryRoot, "dist/web.js"))],
      "/page.js": ["text/javascript", webPageExample],
      "/registry.json": ["application/json", JSON.stringify(buildRegistry(holders))],
    };
    const origin = await fixture.testNetwork.serveHttp(({ url }, response) => {
      const [contentType, body] = files[url] ?? ["text/plain"];
      response.writeHead(200, { "content-type": contentType }).end(body);
    });
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const script = `import("/page.js").then((page) => page.fetchPromptRows(location.origin, ${JSON.stringify(QUERY)}))`;
    const rows = await (await openPage(browser, origin)).evaluate(script);
    expect(rows).toMatchObject([{ domain: "a.example", options: [{ host: "www.a.example" }] }]);
  });
});

it("the shell examples run as written", async () => {
  const holder = addListedHolder("www.autopriklad.example");
  const env = { ...fixture.testNetwork.env, ISTO_HOME: createTempDirectory() };
  for (const line of readCodeBlocks("docs/resolver.md", "sh")[0].trim().split("\n")) {
    const expected = { code: 0, stdout: expect.stringContaining(holder.host) };
    expect(await runIsto(line.split(" ").slice(1), { env })).toMatchObject(expected);
  }
});

describe("the package", () => {
  it("has types that need no other package", async () => {
    const directory = createTempDirectory();
    for (const name of ["package.json", "dist/types"]) {
      cpSync(join(repositoryRoot, name), join(directory, "node_modules/isto-discovery", name), { recursive: true });
    }
    const source = `${terminalExample}
      // @ts-expect-error
      await resolver.find({ country: 1 });
      export * as postgres from "isto-discovery/postgres";
      export * as web from "isto-discovery/web";`;
    writeFileSync(join(directory, "main.mts"), source);
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "main.mts"];
    const compilerPath = join(repositoryRoot, "node_modules/typescript/bin/tsc");
    const { stdout, code } = await runNode([compilerPath, ...flags], {}, directory).catch((error) => error);
    expect([stdout, code]).toEqual(["", undefined]);
  });

  async function listBundleInputs(entryPoint, platform) {
    const options = { entryPoints: [entryPoint], platform, bundle: true, format: "esm", write: false, metafile: true };
    return (await build(options)).metafile.inputs;
  }

  it("imports no server or desktop code, and imports large libraries lazily", async () => {
    const inputs = await listBundleInputs("resolver/index.ts", "node");
    const excludedPath = /node_modules\/(@?fastify|node-sqlite3-wasm|electron|pg)\b|^(mirror|desktop)\//;
    expect(Object.keys(inputs).filter((path) => excludedPath.test(path))).toEqual([]);
    const eagerPaths = new Set(["resolver/index.ts"]);
    for (const eagerPath of eagerPaths) {
      for (const { kind, path } of inputs[eagerPath]?.imports ?? [])
        if (kind !== "dynamic-import") eagerPaths.add(path);
    }
    expect(eagerPaths).toContain("resolver/intents/sender.ts");
    expect([...eagerPaths].filter((path) => /undici|tldts|libphonenumber|jose|clack/.test(path))).toEqual([]);
  });

  it("imports no node: module in isto-discovery/web", async () => {
    const imports = Object.values(await listBundleInputs("resolver/web.ts", "browser")).flatMap(
      (input) => input.imports,
    );
    expect(imports.filter(({ path }) => path.startsWith("node:"))).toEqual([]);
    expect(readFileSync(join(repositoryRoot, "dist/web.js"), "utf8")).not.toMatch(/["']node:/);
  });
});
