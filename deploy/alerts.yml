# Example Prometheus rules. Scrape /metrics on the admin listener, whose port --admin-port fixes.
groups:
  - name: isto
    rules:
      - alert: IstoNetworkSuspected
        expr: isto_network_suspected == 1
        for: 5m
        annotations:
          summary: No holder is reachable, so check results are deferred. Check this machine's DNS and outbound connections.
      - alert: IstoListNotRenewed
        expr: isto_snapshot_age_seconds > 2 * 3600
        annotations:
          summary: The list is over two hours old, and its signature expires after 24. Check the log and the disk.
      - alert: IstoNoList
        expr: isto_ready == 0
        for: 30m
        annotations:
          summary: The mirror has published no list yet. /readyz has the reason.
      - alert: IstoChecksOverdue
        expr: isto_overdue_entries > 0
        for: 1h
        annotations:
          summary: Checks are behind their schedule.
      - alert: IstoUpstreamProblem
        expr: isto_upstream_problem == 1
        for: 1h
        annotations:
          summary: Upstream is down, stale or quarantined, or its log is unusable. /report.json has the problem.
      - alert: IstoUpstreamDisagrees
        expr: isto_verdicts{verdict=~"differs|omitted"} > 0 or isto_split_views > 0
        for: 30m
        annotations:
          summary: Upstream's list has differed for longer than --grace from what holders publish, or from what a peer received.
      - alert: IstoUpstreamLogContradicted
        expr: isto_upstream_log_findings > 0
        annotations:
          summary: Upstream has forked or reset its log, or served a list outside it. /report.json has upstream.logFindings, and isto evidence exports them.
      - alert: IstoSubmissionQuotaNearlyUsed
        expr: isto_new_hosts_today > 240
        annotations:
          summary: Over 80% of today's 300 submissions of new hosts are used. See isto admin submissions.
      - alert: IstoCosignaturesExpiring
        expr: isto_log_cosignature_remaining_seconds < 22 * 3600
        for: 15m
        annotations:
          summary: Too few witnesses cosign the log. Readers that pin them get an outdated list, and none once it expires.
      - alert: IstoSubmissionsRefused
        expr: increase(isto_submissions_total{code="daily-limit"}[15m]) > 0
        annotations:
          summary: New hosts are refused until midnight UTC. If abuse used the quota, run isto admin reset-quota.
      - alert: IstoSubmissionFlood
        expr: sum(increase(isto_submissions_total{code!="listed"}[15m])) > 100
        annotations:
          summary: Over 100 submissions failed in 15 minutes. isto admin pause-submissions refuses all new hosts.
      - alert: IstoListingSurge
        expr: delta(isto_entries[1h]) > 50
        annotations:
          summary: The list grew by over 50 entries in an hour. Review isto admin listings --since 1h.
      - alert: IstoSubmissionsPaused
        expr: isto_submissions_paused == 1
        for: 24h
        annotations:
          summary: Submissions have been paused for a day. isto admin resume-submissions accepts them again.
      - alert: IstoWebhooksPilingUp
        expr: isto_outbox_depth > 1000
        for: 30m
        annotations:
          summary: Webhooks are waiting to be delivered.
