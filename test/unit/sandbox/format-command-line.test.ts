import { expect, it } from "vitest";
import { formatCommandLine } from "../../../sandbox/format-command-line.ts";

it("formats a PowerShell command on Windows and clears the user's ISTO_ variables", () => {
  const windowsProcess = { platform: "win32", env: { ISTO_QUORUM: "5", TEMP: "unchanged" } };
  expect(formatCommandLine({ HTTPS_PROXY: "http://127.0.0.1:1" }, ["--home", "C:\\O'Neil $x"], windowsProcess)).toMatch(
    /^\$env:HTTPS_PROXY='http:\/\/127\.0\.0\.1:1'; \$env:ISTO_QUORUM=''; & 'node' '.*' '--home' 'C:\\O''Neil \$x'$/,
  );
});
