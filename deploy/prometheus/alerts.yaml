# Scrape the writer for these: it is the server that takes outcomes.
groups:
  - name: evocp
    rules:
      - alert: EvocpDrift
        expr: max by (species, evolution) (evocp_drift_ratio)
        for: 5m
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.species }} to {{ $labels.evolution }} no longer follows the tables"
          description: 'Its true CP is {{ printf "%.2f" $value }} times theirs. See docs/rebalance.md.'

      - alert: EvocpOutsideBounds
        expr: max(evocp_outcomes_outside_bounds > 0.1 and evocp_outcomes >= 200)
        for: 15m
        labels:
          severity: page
        annotations:
          summary: The tables rule out over a tenth of the recent outcomes of all species

      - alert: EvocpFittedTables
        expr: max(evocp_fitted_forms) > 0
        labels:
          severity: ticket
        annotations:
          summary: Stats fitted to outcomes are live. Check them, and import the published tables.

      - alert: EvocpLowCoverage
        expr: >-
          min by (model) (evocp_outcome_coverage < 0.75 and evocp_outcome_rows >= 200)
        for: 30m
        labels:
          severity: ticket
        annotations:
          summary: "The 90% intervals of {{ $labels.model }} hold under 75% of recent outcomes"

      - alert: EvocpUnusedOutcomes
        expr: max(evocp_contradicted_reporters > 0 or evocp_outcomes_unknown >= 20)
        for: 30m
        labels:
          severity: ticket
        annotations:
          summary: A reporter is contradicted, or species are unknown. The monitor names them.

      - alert: EvocpMonitorDown
        expr: absent(evocp_monitor_up == 1 and evocp_stores_outcomes == 1)
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: The writer is down or cannot read the outcomes, so drift would go unnoticed
