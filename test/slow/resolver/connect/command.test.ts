import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { resolveConfigPath } from "../../../../resolver/connect/apps.ts";
import { cliPath, runIsto } from "../../../support/cli.ts";
import { createTempPlatform } from "../../../support/resolver/connect/machine.ts";

const SETTINGS = '{\n\t// môj\n\t"mcpServers": {\n\t\t"other": { "command": "x" },\n\t}\n}\n';

function createAppFixture(id = "cursor", content = undefined) {
  const { home, env } = createTempPlatform();
  const file = resolveConfigPath(id, { platform: process.platform, home, env, exists: fs.existsSync });
  if (content !== undefined) {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
  return {
    home,
    file,
    readText: () => fs.readFileSync(file, "utf8"),
    getMode: (path = file) => fs.statSync(path).mode & 0o777,
    listBackups: () =>
      fs
        .readdirSync(dirname(file))
        .filter((name) => name.endsWith(".bak"))
        .map((name) => join(dirname(file), name)),
    runConnect: (args = [], extraEnv = {}) =>
      runIsto(["connect", id, ...args], { env: { ...env, PATH: "", ...extraEnv }, cwd: home }),
  };
}

describe("isto connect", () => {
  it("says Connected only if the app is installed", async () => {
    const { runConnect, file } = createAppFixture("gemini-cli");
    expect((await runConnect()).stdout).toMatch(/^Gemini CLI was not found/);
    fs.writeFileSync(join(dirname(file), "installation_id"), "");
    expect((await runConnect(["--prompt", "host"])).stdout).toMatch(/^Connected Gemini CLI.*trusted folder/s);
  });

  it("drops a byte-order mark that the app would reject", async () => {
    const { runConnect, readText } = createAppFixture("claude-desktop", '\ufeff{"theme": "dark"}');
    expect((await runConnect()).stdout).toContain("quit it and run this command again");
    expect(JSON.parse(readText()).mcpServers.isto.args).toEqual([cliPath, "proxy"]);
  });

  it("writes a backup, is idempotent, and --remove restores the exact bytes, with a byte-order mark and CRLF", async () => {
    const originalText = `\ufeff${SETTINGS.replaceAll("\n", "\r\n")}`;
    const { runConnect, readText, listBackups } = createAppFixture("cursor", originalText);
    expect((await runConnect()).stdout).toContain(listBackups()[0]);
    const connectedText = readText();
    expect(connectedText).toContain('\t\t"other": { "command": "x" },\r\n\t\t"isto": {\r\n\t\t\t"type"');
    expect((await runConnect()).stdout).toContain("already connected");
    expect(readText()).toBe(connectedText);
    expect((await runConnect(["--remove"])).code).toBe(0);
    expect(readText()).toBe(originalText);
    expect(listBackups().map((path) => fs.readFileSync(path, "utf8"))).toEqual([originalText, connectedText]);
  });

  it("copies flags and variables into the entry, and --print writes nothing", async () => {
    const { runConnect, home } = createAppFixture();
    const flags = [
      "--registry",
      "http://127.0.0.1:1/a.json",
      "--registry",
      "http://127.0.0.1:1/b.json",
      "--quorum",
      "2",
    ];
    const env = {
      ISTO_PROMPT: "host",
      HTTPS_PROXY: "http://127.0.0.1:2",
      NO_PROXY: "a",
      NODE_EXTRA_CA_CERTS: "ca.pem",
    };
    const { stdout } = await runConnect([...flags, "--home", "state", "--allow-network", "10.0.0.0/8", "--print"], env);
    const realHome = fs.realpathSync(home);
    expect(JSON.parse(stdout).mcpServers.isto).toMatchObject({
      args: [
        cliPath,
        "proxy",
        ...flags,
        "--home",
        join(realHome, "state"),
        "--allow-network",
        "10.0.0.0/8",
        "--prompt",
        "host",
      ],
      env: { HTTPS_PROXY: "http://127.0.0.1:2", NO_PROXY: "a", NODE_EXTRA_CA_CERTS: join(realHome, "ca.pem") },
    });
    expect(fs.readdirSync(home)).toEqual([]);
  });

  it("creates nothing when there is nothing to remove", async () => {
    const { runConnect, home } = createAppFixture();
    expect(await runConnect(["--remove"])).toMatchObject({ code: 0, stdout: expect.stringContaining("not connected") });
    expect(fs.readdirSync(home)).toEqual([]);
  });

  it("converts a UTF-16 file to UTF-8", async () => {
    const { runConnect, readText } = createAppFixture("cursor", Buffer.from(`\ufeff${SETTINGS}`, "utf16le"));
    expect((await runConnect()).code).toBe(0);
    expect(readText()).toMatch(/^\{\n\t\/\/ môj\n[^\0]*"isto"/);
  });

  it.each([
    ["broken JSON", Buffer.from('{\n  "key": "secret" "x"\n}'), "line 2, column 19"],
    ["a legacy encoding", Buffer.from(SETTINGS, "latin1"), "not valid UTF-8"],
  ])("does not modify a file with %s, and reports why", async (_, bytes, message) => {
    const { runConnect, file, listBackups } = createAppFixture("cursor", bytes);
    const { code, stderr } = await runConnect();
    expect(code).toBe(2);
    expect(stderr).toContain(`${file} was not modified`);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("secret");
    expect(fs.readFileSync(file)).toEqual(bytes);
    expect(listBackups()).toEqual([]);
  });

  it("refuses a flag that the proxy would refuse", async () => {
    const { runConnect, home } = createAppFixture();
    const { code, stderr } = await runConnect(["--registry", "https://registry.example/#key=short"]);
    expect([code, fs.readdirSync(home)]).toEqual([2, []]);
    expect(stderr).toContain("Ed25519");
  });

  it("lists the supported apps for an unknown one", async () => {
    const { code, stderr } = await runIsto(["connect", "claude"], createTempPlatform());
    expect(code).toBe(2);
    expect(stderr).toContain("claude-desktop, claude-code, cursor, vscode, gemini-cli");
  });
});

describe.skipIf(process.platform === "win32")("isto connect, with symlinks and file modes", () => {
  it("writes through a symlink and keeps the mode", async () => {
    const { runConnect, file, home, getMode, listBackups } = createAppFixture("cursor", SETTINGS);
    const target = join(home, "dotfiles.json");
    fs.renameSync(file, target);
    fs.symlinkSync(target, file);
    fs.chmodSync(target, 0o664);
    await runConnect();
    expect(fs.readlinkSync(file)).toBe(target);
    expect(fs.readFileSync(target, "utf8")).toContain('"isto"');
    expect([getMode(), getMode(listBackups()[0])]).toEqual([0o664, 0o600]);
  });

  it("keeps a dangling symlink", async () => {
    const { runConnect, file, home, getMode } = createAppFixture("claude-code");
    fs.symlinkSync(join(home, "later.json"), file);
    await runConnect();
    expect(getMode(fs.readlinkSync(file))).toBe(0o600);
  });

  it("restricts the file to its owner if HTTPS_PROXY has a password", async () => {
    const { runConnect, file, getMode } = createAppFixture("cursor", SETTINGS);
    fs.chmodSync(file, 0o644);
    await runConnect([], { HTTPS_PROXY: "http://me:password@127.0.0.1:1" });
    expect(getMode()).toBe(0o600);
  });
});
