import type { Report, Verdict } from "../../schemas/json/generated/report.ts";

type LocalView = Pick<Report, "upstream"> & {
  getVerdict(host: string): { verdict: Verdict; reason?: string } | undefined;
};

/**
 * Whether one upstream has served two mirrors different content: either two lists with the same date, or a host that
 * one mirror confirms and for which the other has an unexplained final difference.
 */
export function isSplitView(localView: LocalView, peerReport: Report): boolean {
  const [local, remote] = [localView.upstream, peerReport.upstream];
  if (!local || !remote || URL.parse(local.url)?.origin !== URL.parse(remote.url)?.origin) return false;
  const hasSameDate = local.generatedAt !== undefined && local.generatedAt === remote.generatedAt;
  if (hasSameDate && remote.digest !== undefined) return local.digest !== remote.digest;
  return peerReport.hosts.some((peerHost) => {
    const verdicts = [peerHost, localView.getVerdict(peerHost.id)].map((host) => !host?.reason && host?.verdict);
    return verdicts.includes("confirmed") && (verdicts.includes("differs") || verdicts.includes("omitted"));
  });
}
