groups:
  - name: troupe
    rules:
      # Of the latest run, and kept after its learner has gone.
      - record: troupe:progress
        expr: max(troupe_learner_progress_ratio) or last_over_time(troupe:progress[1d])

      # From the change's own time, so that a monitor's restart neither raises it nor ends it.
      - alert: TroupeChangePoint
        expr: >
          max by (run, signal) (last_over_time(troupe_monitor_change_deviations[10m]))
          and max by (run, signal) (max_over_time(troupe_monitor_change_timestamp_seconds[10m])) > time() - 600
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.signal }} of {{ $labels.run }} has moved by {{ $value | printf "%.3g" }} standard deviations
            {{- with printf "last_over_time(troupe_monitor_change_onset_env_steps{run=%q, signal=%q}[10m])" $labels.run $labels.signal | query -}}
            , from step {{ . | first | value | printf "%.0f" }}{{ end }}. See the run's changes.csv.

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

      - alert: TroupeLeagueAway
        expr: troupe_learner_league_away == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }} cannot reach its league, so it takes no snapshots and meets no new opponents."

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
