import { execFile } from "node:child_process";
import { MINUTE } from "../../schemas/rules/limits.ts";
import { APP_NAME } from "./system-labels.ts";

const POWERSHELL_SCRIPT = [
  "Add-Type -AssemblyName System.Windows.Forms, System.Drawing",
  "$icon = New-Object Windows.Forms.NotifyIcon -Property @{ Icon = [Drawing.SystemIcons]::Information; Visible = $true }",
  `$icon.ShowBalloonTip(10000, '${APP_NAME}', $env:NOTIFICATION_TEXT, 'None')`,
  "Start-Sleep 10",
  "$icon.Dispose()",
].join("; ");
const APPLE_SCRIPT = ["on run argv", `display notification (item 1 of argv) with title "${APP_NAME}"`, "end run"];

/**
 * Shows a notification without Electron. A web notification would need an open tab, and a new permission for each
 * random port. A missing command is ignored, because the window also shows the unread count.
 */
export function showSystemNotification(text: string): void {
  const [command, args] = getNotificationCommand(text);
  const env = { ...process.env, NOTIFICATION_TEXT: text };
  execFile(command, args, { env, timeout: MINUTE, windowsHide: true }, () => {}).unref();
}

function getNotificationCommand(text: string): [command: string, args: string[]] {
  if (process.platform === "win32") return ["powershell", ["-NoProfile", "-Command", POWERSHELL_SCRIPT]];
  if (process.platform === "darwin") return ["osascript", [...APPLE_SCRIPT.flatMap((line) => ["-e", line]), text]];
  return ["notify-send", [`--app-name=${APP_NAME}`, APP_NAME, text]];
}
