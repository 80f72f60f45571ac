import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

/**
 * Opens `url` in the default browser. On macOS, other users can read command lines and the ticket store cannot identify
 * a connection's owner, so the URL is passed on stdin.
 */
export async function spawnBrowserLauncher(url: string, platform = process.platform): Promise<ChildProcess> {
  if (platform !== "darwin") return (await import("open")).default(url);
  const launcher = spawn("osascript", { stdio: ["pipe", "ignore", "ignore"] });
  await once(launcher, "spawn");
  // A launcher that exits early reports its failure with its exit code.
  launcher.stdin.on("error", () => {}).end(`open location ${JSON.stringify(url)}\n`);
  return launcher;
}
