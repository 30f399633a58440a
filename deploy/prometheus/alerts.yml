# docs/runbook.md has a section for each alert.
groups:
  - name: ninefold
    rules:
      - alert: NinefoldRunStalled
        expr: max(ninefold_run_idle_seconds) > 600
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "A run has made no progress for ten minutes."
          runbook: docs/runbook.md#ninefoldrunstalled

      - alert: NinefoldNoConsumers
        expr: max by (stage) (ninefold_queue_consumers) == 0 and max by (stage) (ninefold_backlog_tasks) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "Work waits for the {{ $labels.stage }} stage, and no worker takes it."
          runbook: docs/runbook.md#ninefoldnoconsumers

      - alert: NinefoldNoCoordinator
        expr: absent(ninefold_run_idle_seconds)
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "No coordinator is reporting, or none can reach PostgreSQL."
          runbook: docs/runbook.md#ninefoldnocoordinator

      - alert: NinefoldBacklogGrowing
        expr: |
          max by (stage) (ninefold_backlog_images) > 1.2 * max by (stage) (ninefold_backlog_images offset 30m) + 10000
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: "The backlog of the {{ $labels.stage }} stage keeps growing."
          runbook: docs/runbook.md#ninefoldbackloggrowing

      - alert: NinefoldDeadLetters
        expr: max by (stage) (ninefold_dead_letters) > max by (stage) (min_over_time(ninefold_dead_letters[1h]))
        labels: { severity: ticket }
        annotations:
          summary: "Malformed messages have reached the {{ $labels.stage }} queue."
          runbook: docs/runbook.md#ninefolddeadletters

      - alert: NinefoldImageErrors
        expr: |
          sum(rate(ninefold_images_total{status="error"}[15m])) > 0.05 * sum(rate(ninefold_images_total[15m]))
          and sum(increase(ninefold_images_total[15m])) > 200
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "Over 5% of images cannot be read."
          runbook: docs/runbook.md#ninefoldimageerrors

      - alert: NinefoldTaskErrors
        expr: |
          sum by (stage) (rate(ninefold_tasks_total{outcome=~"retried|failed|lost"}[10m])) > 0.1 * sum by (stage) (rate(ninefold_tasks_total[10m]))
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "Over 10% of the {{ $labels.stage }} stage's tasks end in a fault."
          runbook: docs/runbook.md#ninefoldtaskerrors

      - alert: NinefoldSolvedShareDrift
        expr: |
          abs(
            sum(increase(ninefold_images_total{status="solved"}[1h])) / (sum(increase(ninefold_images_total[1h])) > 1000)
            - sum(increase(ninefold_images_total{status="solved"}[7d] offset 1h)) / (sum(increase(ninefold_images_total[7d] offset 1h)) > 1000)
          ) > 0.1
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "The share solved is over ten points from that of the week before."
          runbook: docs/runbook.md#ninefoldsolvedsharedrift

      - alert: NinefoldRunDrift
        expr: max(ninefold_run_drift_ratio) > 0.1
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "The share solved of a run's latest arrivals is over ten points from that of its earlier ones."
          runbook: docs/runbook.md#ninefoldrundrift

      - alert: NinefoldWatchFailing
        expr: max(ninefold_failing_watches) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "A watched run cannot take in what arrives."
          runbook: docs/runbook.md#ninefoldwatchfailing

      - alert: NinefoldNightlyFailed
        expr: max by (name) (ninefold_nightly_passed) == 0
        labels: { severity: ticket }
        annotations:
          summary: "The nightly job {{ $labels.name }} did not pass."
          runbook: docs/runbook.md#ninefoldnightlyfailed

      - alert: NinefoldNightlyMissing
        expr: max(ninefold_nightly_overdue_seconds) > 4 * 3600
        labels: { severity: ticket }
        annotations:
          summary: "A night has been due for four hours without a verdict."
          runbook: docs/runbook.md#ninefoldnightlymissing

      - alert: NinefoldGpuWorkerOnCpu
        expr: ninefold_device_info{role="perception-gpu", device="cpu"}
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "The GPU worker {{ $labels.instance }} runs its networks on the CPU."
          runbook: docs/runbook.md#ninefoldgpuworkeroncpu
