import { describe, expect, it } from "vitest";
import { getSystemLabels } from "../../../../desktop/server/system-labels.ts";
import { formatFlagsSwitch, parseFlagsSwitch } from "../../../../desktop/shell/flags-switch.ts";
import { isRequestAllowed, parseExternalUrl } from "../../../../desktop/shell/security-policy.ts";

describe("parseExternalUrl", () => {
  it("returns the normalized URL, with spaces and quotes escaped", () => {
    expect(parseExternalUrl('HTTPS://Holder.example/a b"?c="d e"')).toBe(
      "https://holder.example/a%20b%22?c=%22d%20e%22",
    );
  });

  it("accepts HTTP only at the sandbox's origin", () => {
    const sandboxUrl = "http://127.0.0.1:4000";
    expect(parseExternalUrl(`${sandboxUrl}/a`, sandboxUrl)).toBe(`${sandboxUrl}/a`);
    expect(parseExternalUrl("http://127.0.0.1:4001/a", sandboxUrl)).toBeUndefined();
  });

  it.each([
    "http://holder.example/",
    "file:///etc/hosts",
    "javascript:alert(1)",
    "smb://holder.example/share",
    "blob:https://holder.example/1",
    "https://bank.example@holder.example/",
    "https://:x@holder.example/",
    "about:blank",
    "",
  ])("refuses %j", (url) => {
    expect(parseExternalUrl(url)).toBeUndefined();
  });
});

it.each([
  ["http://127.0.0.1:4000/secret/app.js", true],
  ["http://127.0.0.1:40001/secret/", false],
  ["http://127.0.0.1:4000@holder.example/", false],
  ["https://holder.example/logo.png", false],
  ["file:///etc/hosts", false],
  ["not a URL", false],
])("isRequestAllowed(%s) is %s", (url, expected) => {
  expect(isRequestAllowed(url, "http://127.0.0.1:4000/secret/")).toBe(expected);
});

it("getSystemLabels uses the first supported language", () => {
  const getQuitLabel = (...languages) => getSystemLabels(languages).quit;
  expect([
    getQuitLabel("sk-SK"),
    getQuitLabel("de-DE", "cs_CZ", "sk"),
    getQuitLabel("en-GB", "sk"),
    getQuitLabel(),
  ]).toEqual(["Ukončiť", "Ukončit", "Quit", "Quit"]);
});

it("parseFlagsSwitch restores the flags from among Chromium's switches", () => {
  const flags = { registry: ["https://registry.example/#key=A&key=B"], quorum: 1, home: 'C:\\a "b"' };
  expect(parseFlagsSwitch(["electron", "--ozone-platform=wayland", formatFlagsSwitch(flags)])).toEqual(flags);
  expect(parseFlagsSwitch(["isto-desktop"])).toEqual({});
});
