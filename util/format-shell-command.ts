/** Formats a command line for a POSIX shell, or on Windows for PowerShell. */
export function formatShellCommand(
  argv: string[],
  variables: Record<string, string> = {},
  platform = process.platform,
) {
  const entries = Object.entries(variables);
  if (platform !== "win32") {
    return [
      ...entries.map(([name, value]) => `${name}=${value && quoteForPosix(value)}`),
      ...argv.map(quoteForPosix),
    ].join(" ");
  }
  const assignments = entries.map(([name, value]) => `$env:${name}=${quoteForPowerShell(value)};`);
  return [...assignments, "&", ...argv.map(quoteForPowerShell)].join(" ");
}

function quoteForPosix(text: string): string {
  return /^[\w@+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function quoteForPowerShell(text: string): string {
  // PowerShell treats typographic single quotes as ASCII ones.
  return `'${text.replace(/['‘-‛]/g, "$&$&")}'`;
}
