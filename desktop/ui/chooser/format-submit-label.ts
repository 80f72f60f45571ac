import type { Purpose } from "../../../resolver/selection/prompt.ts";
import type { Messages } from "../i18n/en.ts";

export function formatSubmitLabel({ choose }: Messages, holders: { host: string }[], purpose: Purpose): string {
  if (!holders[0]) return choose.selectFirst;
  if (holders.length > 1) return choose.sendToCount(holders.length);
  return purpose === "choose" ? choose.use(holders[0].host) : choose.sendTo(holders[0].host);
}

export function formatSendingLabel({ outcome }: Messages, hosts: string[]): string {
  return hosts[0] && hosts.length === 1 ? outcome.sending(hosts[0]) : outcome.sendingToCount(hosts.length);
}
