rule_files:
  - ../../deploy/prometheus/alerts.yaml

tests:
  - interval: 1m
    input_series:
      - series: evocp_drift_ratio{species="Pidgey", evolution="Pidgeotto", instance="writer"}
        values: _x10 1.08x40
      - series: evocp_outcome_coverage{model="svr", version="1"}
        values: 0.6x50
      - series: evocp_outcome_rows{model="svr", version="1"}
        values: 2000x50
      - series: evocp_outcome_coverage{model="few", version="1"}
        values: 0.5x50
      - series: evocp_outcome_rows{model="few", version="1"}
        values: 4x50
      - series: evocp_monitor_up
        values: 1x20 0x30
      - series: evocp_stores_outcomes
        values: 1x50
      - series: evocp_fitted_forms
        values: 0x20 2x30
      - series: evocp_outcomes
        values: 5000x50
      - series: evocp_outcomes_outside_bounds
        values: 0.02x20 0.3x30
      - series: evocp_outcomes_unknown
        values: 0x5 25x45
    alert_rule_test:
      - { eval_time: 9m, alertname: EvocpDrift, exp_alerts: [] }
      - eval_time: 20m
        alertname: EvocpDrift
        exp_alerts:
          - exp_labels: { severity: page, species: Pidgey, evolution: Pidgeotto }
            exp_annotations:
              summary: Pidgey to Pidgeotto no longer follows the tables
              description: Its true CP is 1.08 times theirs. See docs/rebalance.md.
      - eval_time: 40m
        alertname: EvocpLowCoverage
        exp_alerts:
          - exp_labels: { severity: ticket, model: svr }
            exp_annotations:
              summary: The 90% intervals of svr hold under 75% of recent outcomes
      - { eval_time: 15m, alertname: EvocpMonitorDown, exp_alerts: [] }
      - eval_time: 30m
        alertname: EvocpMonitorDown
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: The writer is down or cannot read the outcomes, so drift would go unnoticed
      - { eval_time: 19m, alertname: EvocpFittedTables, exp_alerts: [] }
      - eval_time: 50m
        alertname: EvocpFittedTables
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Stats fitted to outcomes are live. Check them, and import the published tables.
      - { eval_time: 19m, alertname: EvocpOutsideBounds, exp_alerts: [] }
      - eval_time: 40m
        alertname: EvocpOutsideBounds
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: The tables rule out over a tenth of the recent outcomes of all species
      - eval_time: 40m
        alertname: EvocpUnusedOutcomes
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A reporter is contradicted, or species are unknown. The monitor names them.

  - name: The writer dies, and a replica lives on
    interval: 1m
    input_series:
      - series: evocp_monitor_up{instance="writer"}
        values: 1x10 stale
      - series: evocp_stores_outcomes{instance="writer"}
        values: 1x10 stale
      - series: evocp_monitor_up{instance="replica"}
        values: 1x30
      - series: evocp_stores_outcomes{instance="replica"}
        values: 0x30
    alert_rule_test:
      - { eval_time: 10m, alertname: EvocpMonitorDown, exp_alerts: [] }
      - eval_time: 20m
        alertname: EvocpMonitorDown
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: The writer is down or cannot read the outcomes, so drift would go unnoticed
