groups:
  - name: troupe
    rules:
      # Of the latest run, and kept after its learner has gone.
      - record: troupe:progress
        expr: max(troupe_learner_progress_ratio) or last_over_time(troupe:progress[1d])

      # PPR raises an alarm about once in 2,000 episodes of pure noise, and twice as often on
      # heavy-tailed returns. This fires when there are more than chance would give at one in 500,
      # which in a slow run is a single one.
      - record: troupe:chance_alarms:2m
        expr: increase(troupe_monitor_values_total[2m]) / 500
      - alert: TroupeChangePoint
        expr: >
          sum by (run, signal) (increase(troupe_monitor_alarms_total[2m]))
          > on (run, signal) (troupe:chance_alarms:2m + 3 * sqrt(troupe:chance_alarms:2m))
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.signal }} of {{ $labels.run }} has changed."

      - alert: TroupeStalled
        # A learner that keeps crashing back to one checkpoint is stalled too.
        expr: >
          max_over_time(troupe_learner_run_env_steps[5m])
          <= max_over_time(troupe_learner_run_env_steps[5m] offset 5m)
          and troupe_learner_progress_ratio < 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }} has made no progress for five minutes. See `troupe status`."

      - alert: TroupeLearnerDown
        expr: up{job="learner"} == 0 unless on () troupe:progress == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The learner is down, and its run has not finished. See its log.

      - alert: TroupeNoActors
        expr: troupe_learner_actors == 0 and troupe_learner_progress_ratio < 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }} has no actor connected."

      # For these two, the second half catches a counter that was not 0 when it was first seen.
      - alert: TroupeCheckpointFailed
        expr: >
          increase(troupe_learner_checkpoint_failures_total[10m]) > 0
          or (troupe_learner_checkpoint_failures_total > 0
              unless troupe_learner_checkpoint_failures_total offset 10m)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }} could not write a checkpoint. Its disk may be full."

      - alert: TroupeNonFinite
        expr: >
          increase(troupe_learner_non_finite_total[10m]) > 0
          or (troupe_learner_non_finite_total > 0 unless troupe_learner_non_finite_total offset 10m)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }} met a number that is not finite. The learner's log names it."
