# For `promtool test rules`. Each alert has a case in which it fires and one in which it must not.
rule_files: [alerts.yml]
evaluation_interval: 10s

tests:
  - name: a healthy run, and then a finished one, raise nothing
    interval: 10s
    input_series:
      - {series: 'up{job="learner"}', values: 1x90 0x90}
      - {series: 'troupe_learner_progress_ratio{run="a"}', values: 0+0.025x39 1x50 stale}
      - {series: 'troupe_learner_run_env_steps{run="a"}', values: 0+100x39 4000x50 stale}
      - {series: 'troupe_learner_actors{run="a"}', values: 0 4x38 0x50 stale}
      - {series: 'troupe_learner_checkpoint_failures_total{run="a"}', values: 0x90 stale}
      - {series: 'troupe_learner_non_finite_total{run="a"}', values: 0x90 stale}
      - {series: 'troupe_monitor_alarms_total{run="a", signal="s", detector="ppr"}', values: 0+20x40}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 30m, exp_samples: []}

  - name: a change is told for ten minutes, through one restart of the monitor and not again after another
    interval: 10s
    input_series:
      - series: 'troupe_monitor_change_timestamp_seconds{run="a", signal="s"}'
        values: _x30 300x5 stale _x40 300x30 stale _x10 300x30
      - series: 'troupe_monitor_change_deviations{run="a", signal="s"}'
        values: _x30 -2.5x5 stale _x40 -2.5x30 stale _x10 -2.5x30
      - series: 'troupe_monitor_change_onset_env_steps{run="a", signal="s"}'
        values: _x30 5000000x5 stale _x40 5000000x30 stale _x10 5000000x30
    alert_rule_test:
      - {alertname: TroupeChangePoint, eval_time: 4m}
      - alertname: TroupeChangePoint
        eval_time: 12m
        exp_alerts:
          - exp_labels: {run: a, signal: s, severity: warning}
            exp_annotations:
              summary: s of a has moved by -2.5 standard deviations, from step 5000000. See the run's changes.csv.
      - {alertname: TroupeChangePoint, eval_time: 16m}
      - {alertname: TroupeChangePoint, eval_time: 22m}

  - name: the actors leave, training stalls, and then the learner dies
    interval: 10s
    input_series:
      - {series: 'up{job="learner"}', values: 1x90 0x30}
      - {series: 'troupe_learner_progress_ratio{run="a"}', values: 0.3x90 stale}
      - {series: 'troupe_learner_run_env_steps{run="a"}', values: 0+10x30 300 290 300 290x56 stale}
      - {series: 'troupe_learner_actors{run="a"}', values: 2x30 0x59 stale}
    alert_rule_test:
      - alertname: TroupeNoActors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {run: a, severity: critical}
            exp_annotations: {summary: a has no actor connected.}
      - {alertname: TroupeStalled, eval_time: 9m}
      - alertname: TroupeStalled
        eval_time: 13m
        exp_alerts:
          - exp_labels: {run: a, severity: critical}
            exp_annotations: {summary: a has made no progress for five minutes. See `troupe status`.}
      - alertname: TroupeLearnerDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {job: learner, severity: critical}
            exp_annotations: {summary: "The learner is down, and its run has not finished. See its log."}

  - name: the learner never starts
    interval: 10s
    input_series:
      - {series: 'up{job="learner"}', values: 0x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{alertname="TroupeLearnerDown"}', value: 1}]

  - name: a counter rises, or is not 0 when it is first seen
    interval: 10s
    input_series:
      - {series: 'troupe_learner_checkpoint_failures_total{run="a"}', values: 0x90 1x90}
      - {series: 'troupe_learner_non_finite_total{run="a"}', values: 1x180}
    alert_rule_test:
      - alertname: TroupeNonFinite
        eval_time: 1m
        exp_alerts:
          - exp_labels: {run: a, severity: critical}
            exp_annotations: {summary: a met a number that is not finite. The learner's log names it.}
      - alertname: TroupeCheckpointFailed
        eval_time: 16m
        exp_alerts:
          - exp_labels: {run: a, severity: critical}
            exp_annotations: {summary: a could not write a checkpoint. Its disk may be full.}
      - {alertname: TroupeNonFinite, eval_time: 29m}
      - {alertname: TroupeCheckpointFailed, eval_time: 29m}

  - name: the league restarts, and later stays away
    interval: 10s
    input_series:
      - {series: 'troupe_learner_league_away{run="a"}', values: 0x5 1x2 0x20 1x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 80s, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples: [{labels: '{alertname="TroupeLeagueAway"}', value: 1}]
