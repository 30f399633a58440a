# promtool test rules alerts.test.yml
# Each alert is quiet at first, and fires later.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'ninefold_run_idle_seconds', values: 0+60x30 }
    alert_rule_test:
      - { alertname: NinefoldRunStalled, eval_time: 5m }
      - alertname: NinefoldRunStalled
        eval_time: 14m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: "A run has made no progress for ten minutes."
              runbook: docs/runbook.md#ninefoldrunstalled

  - interval: 1m
    input_series:
      - { series: 'ninefold_queue_consumers{stage="solver"}', values: 0x30 }
      - { series: 'ninefold_backlog_tasks{stage="solver"}', values: 0x10 5x20 }
    alert_rule_test:
      - { alertname: NinefoldNoConsumers, eval_time: 10m }
      - alertname: NinefoldNoConsumers
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page, stage: solver }
            exp_annotations:
              summary: "Work waits for the solver stage, and no worker takes it."
              runbook: docs/runbook.md#ninefoldnoconsumers

  - interval: 1m
    input_series:
      - { series: 'ninefold_run_idle_seconds', values: 0x10 }
    alert_rule_test:
      - { alertname: NinefoldNoCoordinator, eval_time: 10m }
      - alertname: NinefoldNoCoordinator
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: "No coordinator is reporting, or none can reach PostgreSQL."
              runbook: docs/runbook.md#ninefoldnocoordinator

  - interval: 1m
    input_series:
      - { series: 'ninefold_backlog_images{stage="perception"}', values: 0+1000x90 }
    alert_rule_test:
      - { alertname: NinefoldBacklogGrowing, eval_time: 40m }
      - alertname: NinefoldBacklogGrowing
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: ticket, stage: perception }
            exp_annotations:
              summary: "The backlog of the perception stage keeps growing."
              runbook: docs/runbook.md#ninefoldbackloggrowing

  - interval: 1m
    input_series:
      - { series: 'ninefold_dead_letters{stage="ingest"}', values: 3x10 4x10 }
    alert_rule_test:
      - { alertname: NinefoldDeadLetters, eval_time: 9m }
      - alertname: NinefoldDeadLetters
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: ticket, stage: ingest }
            exp_annotations:
              summary: "Malformed messages have reached the ingest queue."
              runbook: docs/runbook.md#ninefolddeadletters

  - interval: 1m
    input_series:
      - { series: 'ninefold_images_total{status="solved"}', values: 0+100x60 }
      - { series: 'ninefold_images_total{status="error"}', values: 0x20 0+20x40 }
    alert_rule_test:
      - { alertname: NinefoldImageErrors, eval_time: 20m }
      - alertname: NinefoldImageErrors
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: "Over 5% of images cannot be read."
              runbook: docs/runbook.md#ninefoldimageerrors

  - interval: 1m
    input_series:
      - { series: 'ninefold_tasks_total{stage="solver",outcome="done"}', values: 0+10x60 }
      - { series: 'ninefold_tasks_total{stage="solver",outcome="retried"}', values: 0x20 0+5x40 }
    alert_rule_test:
      - { alertname: NinefoldTaskErrors, eval_time: 20m }
      - alertname: NinefoldTaskErrors
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, stage: solver }
            exp_annotations:
              summary: "Over 10% of the solver stage's tasks end in a fault."
              runbook: docs/runbook.md#ninefoldtaskerrors

  - interval: 1m
    input_series:
      - { series: 'ninefold_images_total{status="solved"}', values: 0+90x180 16260+60x120 }
      - { series: 'ninefold_images_total{status="review"}', values: 0+10x180 1840+40x120 }
    alert_rule_test:
      - { alertname: NinefoldSolvedShareDrift, eval_time: 170m }
      - alertname: NinefoldSolvedShareDrift
        eval_time: 260m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: "The share solved is over ten points from that of the week before."
              runbook: docs/runbook.md#ninefoldsolvedsharedrift

  - interval: 1m
    input_series:
      - { series: 'ninefold_run_drift_ratio', values: 0.05x20 0.4x20 }
      - { series: 'ninefold_failing_watches', values: 0x20 1x20 }
    alert_rule_test:
      - { alertname: NinefoldRunDrift, eval_time: 30m }
      - { alertname: NinefoldWatchFailing, eval_time: 30m }
      - alertname: NinefoldRunDrift
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: "The share solved of a run's latest arrivals is over ten points from that of its earlier ones."
              runbook: docs/runbook.md#ninefoldrundrift
      - alertname: NinefoldWatchFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: "A watched run cannot take in what arrives."
              runbook: docs/runbook.md#ninefoldwatchfailing

  - interval: 1m
    input_series:
      - { series: 'ninefold_nightly_passed{name="nightly"}', values: 1x10 0x10 }
    alert_rule_test:
      - { alertname: NinefoldNightlyFailed, eval_time: 9m }
      - alertname: NinefoldNightlyFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: ticket, name: nightly }
            exp_annotations:
              summary: "The nightly job nightly did not pass."
              runbook: docs/runbook.md#ninefoldnightlyfailed

  - interval: 1m
    input_series:
      - { series: 'ninefold_nightly_overdue_seconds', values: 0+60x300 }
    alert_rule_test:
      - { alertname: NinefoldNightlyMissing, eval_time: 200m }
      - alertname: NinefoldNightlyMissing
        eval_time: 250m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: "A night has been due for four hours without a verdict."
              runbook: docs/runbook.md#ninefoldnightlymissing

  - interval: 1m
    input_series:
      - { series: 'ninefold_device_info{role="perception-gpu",device="cpu",instance="a"}', values: 1x20 }
      - { series: 'ninefold_device_info{role="perception",device="cpu",instance="b"}', values: 1x20 }
      - { series: 'ninefold_device_info{role="perception-gpu",device="cuda",instance="c"}', values: 1x20 }
    alert_rule_test:
      - { alertname: NinefoldGpuWorkerOnCpu, eval_time: 2m }
      - alertname: NinefoldGpuWorkerOnCpu
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: ticket, role: perception-gpu, device: cpu, instance: a }
            exp_annotations:
              summary: "The GPU worker a runs its networks on the CPU."
              runbook: docs/runbook.md#ninefoldgpuworkeroncpu
