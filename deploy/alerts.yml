# Prometheus alert rules. Each `runbook` names a heading of docs/runbook.md.
# Every web process reports the whole installation, so the rules take the `max` over instances, never the `sum`.
groups:
  - name: postproof
    rules:
      - record: postproof:events:increase15m
        expr: max without (instance) (increase(postproof_events_total[15m]))
      - record: postproof:failures:increase15m
        expr: max without (instance) (increase(postproof_failures_total[15m]))

      - alert: PostproofDown
        expr: absent(postproof_workers)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No web process gives metrics. They are all down, or the database is.
          runbook: calls-fail-with-503-or-get-no-answer

      - alert: PostproofNoWorker
        expr: max without (instance) (postproof_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running, so no mail leaves.
          runbook: no-mail-leaves

      # A route that limits our rate rests often, and takes mail in between.
      - alert: PostproofCannotSend
        expr: |
          max without (instance, route) (postproof_route_up) == 0
            and max without (instance) (postproof_waiting_mail) > 0
            unless max without (instance, event, reason) (increase(postproof_events_total{event="delivery.sent"}[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Every route rests, so no mail leaves.
          runbook: no-mail-leaves

      # Only a try can end a rest, so without mail a route stays marked though it may be mended.
      - alert: PostproofRouteRests
        expr: |
          max without (instance) (postproof_route_up) == 0
            and ignoring (route) max without (instance, route, outcome) (increase(postproof_route_tries_total[15m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The route {{ $labels.route }} rests."
          runbook: a-route-rests

      # The window is longer than the longest pause between tries, and shorter than `for`, so one slip does not fire it.
      - alert: PostproofSecretMissing
        expr: |
          max without (instance, event, reason) (
            increase(postproof_events_total{event="delivery.retried", reason="secret_missing"}[3m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A worker lacks the secret that some mail was requested under.
          runbook: no-mail-leaves

      - alert: PostproofMailIsLate
        expr: max without (instance) (postproof_oldest_waiting_mail_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Mail has waited for over ten minutes.
          runbook: mail-is-late

      - alert: PostproofMailGivenUp
        expr: sum without (event, reason) (postproof:events:increase15m{event="delivery.failed", reason="waited_too_long"}) > 0
        labels: { severity: critical }
        annotations:
          summary: Mail has failed after waiting for four hours.
          runbook: mail-is-late

      - alert: PostproofProviderFailures
        expr: |
          postproof:failures:increase15m{class="provider"} > 20
            > ignoring (class, event, reason) 0.2 * postproof:events:increase15m{event="delivery.sent"}
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: There is more than one refusal, deferral or bounce for every five mails sent.
          runbook: mail-bounces-or-is-refused

      - alert: PostproofNobodyConfirms
        expr: |
          sum without (event, reason) (postproof:events:increase15m{event="delivery.sent"}) > 20
            > 10 * sum without (event, reason) (postproof:events:increase15m{event="token.consumed"})
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Mail leaves, but fewer than one in ten is confirmed.
          runbook: mail-leaves-but-nobody-confirms

      - alert: PostproofDatabaseFailures
        expr: postproof:failures:increase15m{class="database"} > 10
        labels: { severity: warning }
        annotations:
          summary: Calls or workers have failed on the database.
          runbook: calls-fail-with-503-or-get-no-answer

      - alert: PostproofOverloaded
        expr: sum without (event, reason) (postproof:events:increase15m{event="call.shed"}) > 10
        labels: { severity: warning }
        annotations:
          summary: A web process has turned calls away for lack of room.
          runbook: calls-fail-with-503-or-get-no-answer

      - alert: PostproofInternalFailures
        expr: postproof:failures:increase15m{class="internal"} > 0
        labels: { severity: warning }
        annotations:
          summary: Postproof itself has failed, or a worker has died with mail in hand.
          runbook: calls-fail-with-500-or-a-mail-arrives-twice

      - alert: PostproofInvalidTokens
        expr: |
          sum without (class) (postproof:failures:increase15m{class="invalid_token"}) > 100
            > sum without (event, reason) (postproof:events:increase15m{event="token.consumed"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More links and codes are rejected than accepted.
          runbook: links-or-codes-are-rejected

      - alert: PostproofPublicMailBudgetSpent
        expr: sum without (event, reason) (postproof:events:increase15m{event="request.refused", reason="public_mail"}) > 0
        labels: { severity: warning }
        annotations:
          summary: Requests without a key are refused, because their shared budget is spent.
          runbook: callers-get-429

      - alert: PostproofHostAppNotTold
        expr: |
          max without (instance) (postproof_waiting_webhooks) > 0
            unless sum without (event, reason) (postproof:events:increase15m{event="webhook.sent"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Webhooks wait, and the host app accepts none.
          runbook: the-host-app-is-not-told

      - alert: PostproofPurgeIsBehind
        expr: max without (instance) (postproof_purge_lag_seconds) > 6 * 3600
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The purge of {{ $labels.purge }} has not caught up for six hours."
          runbook: the-database-keeps-growing
