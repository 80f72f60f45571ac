import fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { apps } from "../../../../resolver/connect/apps.ts";
import { addProxyEntry, removeProxyEntry } from "../../../../resolver/connect/proxy-entry.ts";

const launch = { command: "/bin/node", args: ["/cli.js", "proxy"], env: {} };
const jsoncApp = { ...apps.cursor, entryType: undefined };
const addEntry = (text, entry = launch) => addProxyEntry(jsoncApp, text, entry);
const removeEntry = (text) => removeProxyEntry(jsoncApp, text);
const PROXY_ENTRY = '"isto": {"args": ["proxy"]}';

function parseJsonc(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  expect(errors, text).toEqual([]);
  return value;
}

describe("the proxy's entry in a JSON file", () => {
  it.each([
    ["two spaces", "  ", "\n"],
    ["four spaces and CRLF", "    ", "\r\n"],
    ["tabs", "\t", "\n"],
  ])("follows the file's formatting: %s", (_, indent, lineEnding) => {
    const formatJson = (value) => `${JSON.stringify(value, null, indent)}\n`.replaceAll("\n", lineEnding);
    const other = { command: "other" };
    expect(addEntry(formatJson({ theme: "dark" }))).toBe(formatJson({ theme: "dark", mcpServers: { isto: launch } }));
    expect(addEntry(formatJson({ mcpServers: { other }, z: 1 }))).toBe(
      formatJson({ mcpServers: { other, isto: launch }, z: 1 }),
    );
  });

  it.each(["", " \n", "{}", "// comment", "/* comment */\r\n"])("is added to a file with no settings: %j", (text) => {
    expect(parseJsonc(addEntry(text))).toEqual({ mcpServers: { isto: launch } });
    expect(addEntry(text).startsWith(text.replace("}", ""))).toBe(true);
  });

  it("keeps a trailing comment on its server's line", () => {
    const text = '{\n  "mcpServers": {\n    "a": {"args":[1.0, 1e400]} // about a\n  }\n}';
    expect(addEntry(text)).toContain('    "a": {"args":[1.0, 1e400]}, // about a\n    "isto": {\n');
    expect(removeEntry(addEntry(text))).toBe(text);
  });

  it.each([
    [`{\n// a\n${PROXY_ENTRY},\n// b\n"b": 1\n}`, '{\n// a\n// b\n"b": 1\n}'],
    [`{"a": 1, // a\n${PROXY_ENTRY}}`, '{"a": 1 // a\n}'],
    [`{"a": 1, ${PROXY_ENTRY} /* , */ , "b": 1}`, '{"a": 1, /* , */  "b": 1}'],
    [`{${PROXY_ENTRY}, ${PROXY_ENTRY}}`, "{}"],
  ])("is the only text removed from %j", (before, after) => {
    expect(removeEntry(`{"mcpServers": ${before}}`)).toBe(`{"mcpServers": ${after}}`);
  });

  it("goes into the last of two duplicate keys, which is the one that the app reads", () => {
    expect(JSON.parse(addEntry('{"mcpServers": {"a": 1}, "mcpServers": {}}'))).toEqual({
      mcpServers: { isto: launch },
    });
  });

  it("is added idempotently and removed reversibly, for any placement of comments and commas", () => {
    const trivia = fc.constantFrom("", " ", "\n", "\r\n\t", "/* }, */", ' // "isto",\n', "\n  // x\n  ");
    const server = fc.tuple(trivia, trivia, trivia, trivia);
    fc.assert(
      fc.property(fc.array(server, { maxLength: 3 }), trivia, fc.boolean(), (servers, end, hasTrailingComma) => {
        const members = servers.map(([a, b, c, d], index) => `${a}"s${index}"${b}:${c}{"url":"https://x//y"}${d}`);
        const text = `${end}{"mcpServers":{${members}${hasTrailingComma && members.length ? "," : ""}${end}}}${end}`;
        const editedText = addEntry(text);
        expect(parseJsonc(editedText)).toEqual({ mcpServers: { ...parseJsonc(text).mcpServers, isto: launch } });
        expect(addEntry(editedText)).toBe(editedText);
        const normalizeWhitespace = (text) => (members.length ? text : text.replace(/\s/g, ""));
        expect(normalizeWhitespace(removeEntry(editedText))).toBe(normalizeWhitespace(text));
      }),
    );
  });

  it("keeps user-added fields, and drops managed variables that are no longer set", () => {
    const isto = { ...launch, timeout: 5, env: { CUSTOM: "1", HTTPS_PROXY: "http://127.0.0.1:1" } };
    const updated = parseJsonc(addEntry(JSON.stringify({ mcpServers: { isto } }), { ...launch, command: "/new" }));
    expect(updated.mcpServers.isto).toEqual({ ...launch, command: "/new", timeout: 5, env: { CUSTOM: "1" } });
  });

  it("never replaces another server with the same name", () => {
    const text = '{"mcpServers": {"isto": {"url": "https://registry.example/mcp"}}}';
    expect(() => addEntry(text)).toThrow('another server is already named "isto"');
    expect(removeEntry(text)).toBe(text);
  });

  it.each([
    ['{\r\n  "a": 1\r\n  "b": 2\r\n}', "not valid JSON (CommaExpected) at line 3, column 3"],
    ['{"a": "C:\\Users"}', "at line 1, column 7"],
    ['{"mcpServers": {', "at line 1, column 17"],
    ["[]", "expected a JSON object at line 1, column 1"],
    ['{\n"mcpServers": []}', '"mcpServers" is not a JSON object at line 2, column 15'],
  ])("reports the position of the error in %j", (text, message) => {
    expect(() => addEntry(text)).toThrow(message);
    expect(() => removeEntry(text)).toThrow(message);
  });
});

describe("apps with a stricter JSON parser", () => {
  it("get no trailing comma, even if the file had some", () => {
    const text = '{\n  // theme\n  "tools": [1, ",]",],\n  "mcpServers": { "a": { "b": 1, }, },\n}';
    const edited = addProxyEntry(apps["gemini-cli"], text, launch);
    expect(JSON.parse(edited.replace("// theme", ""))).toEqual({
      tools: [1, ",]"],
      mcpServers: { a: { b: 1 }, isto: launch },
    });
  });

  it("get an error for a comment that they would reject", () => {
    expect(() => addProxyEntry(apps["claude-desktop"], "{\n  // note\n}", launch)).toThrow(
      "Claude Desktop rejects the comment at line 2, column 3",
    );
  });
});

it("OpenCode's entry has one command array and an environment", () => {
  const text = addProxyEntry(apps.opencode, "", { ...launch, env: { NO_PROXY: "a" } });
  expect(JSON.parse(text).mcp.isto).toEqual({
    type: "local",
    command: ["/bin/node", "/cli.js", "proxy"],
    environment: { NO_PROXY: "a" },
  });
  expect(JSON.parse(removeProxyEntry(apps.opencode, text))).toEqual({ mcp: {} });
});

describe("the proxy's entry in a TOML file", () => {
  const CONFIG = '# models\nmodel = "a" # default\n\n[mcp_servers.istok]\ncommand = "x"\nargs = [\n  ["nested"],\n]\n';

  it.each(["", CONFIG, CONFIG.replaceAll("\n", "\r\n")])("is added idempotently and removed reversibly: %j", (text) => {
    const windowsLaunch = { ...launch, command: "C:\\Program Files\\node.exe", env: { NO_PROXY: "a" } };
    const editedText = addProxyEntry(apps.codex, text, windowsLaunch);
    expect(parseToml(editedText).mcp_servers.isto).toEqual(windowsLaunch);
    expect(editedText.startsWith(text)).toBe(true);
    expect(addProxyEntry(apps.codex, editedText, windowsLaunch)).toBe(editedText);
    expect(removeProxyEntry(apps.codex, editedText)).toBe(text);
  });

  it("keeps user-added fields and the next table's comment when it is updated", () => {
    const text = '[mcp_servers."isto"]\nargs = ["proxy"]\ntool_timeout_sec = 90\n\n# profile\n[profiles.a]\nb = 1\n';
    const updated = addProxyEntry(apps.codex, text, launch);
    expect(updated).toContain("# profile\n[profiles.a]");
    expect(parseToml(updated)).toEqual({
      profiles: { a: { b: 1 } },
      mcp_servers: { isto: { ...launch, tool_timeout_sec: 90 } },
    });
  });

  it.each([
    ['key = "secret" x\n', /^not valid TOML at line 1, column \d+$/],
    ['mcp_servers = { a = { command = "x" } }\n', /not as an inline table/],
    ['[mcp_servers]\nisto = { args = ["proxy"] }\n', /not as an inline table/],
  ])("is not written to %j", (text, message) => {
    expect(() => addProxyEntry(apps.codex, text, launch)).toThrow(message);
  });
});
