import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes an `osascript` that passes the URL on its stdin to the `open` beside it, and its arguments to `notify-send`. */
export function writeOsascriptMock(directory) {
  const script = `[ $# = 0 ] && exec "${directory}/open" "$(cut -d'"' -f2)"\nexec "${directory}/notify-send" "$@"`;
  writeFileSync(join(directory, "osascript"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
