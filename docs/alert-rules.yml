# Prometheus alert rules for a gateway that has MONITOR_INTERVAL_SECONDS set. See production.md.
# Replicas export the same reviews, so each rule aggregates over `instance`.
groups:
  - name: evalgraph
    rules:
      - alert: EvalgraphProductionGotWorse
        expr: min by (job, patronus_app, criteria, kind, segment) (evalgraph_production_finding_since_timestamp_seconds)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.kind }} for {{ $labels.criteria }} in {{ $labels.patronus_app }}{{ with $labels.segment }} where {{ . }}{{ end }}'
          description: It began about {{ $value | humanizeTimestamp }}. Run `evalgraph monitor` for the rates and the newest failures.

      - alert: EvalgraphProductionHasNoData
        expr: max by (job) (evalgraph_production_status{status="NO_DATA"}) == 1
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: No production results can be compared, so nothing is being watched

      - alert: EvalgraphReleaseHeld
        expr: max by (job) (sum by (job, instance) (evalgraph_release_blocking_findings)) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The newest release is held by {{ $value }} findings
          description: Run `evalgraph gate` for the findings.

      - alert: EvalgraphMonitorFailing
        expr: |
          time() - max by (job, review) (evalgraph_monitor_last_success_timestamp_seconds)
            > on (job) group_left () 3 * max by (job) (evalgraph_monitor_interval_seconds)
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: The {{ $labels.review }} review has not succeeded for three intervals
          description: Its gauges are out of date. The gateway's log has the error.

      - alert: EvalgraphMonitorAbsent
        expr: absent(evalgraph_monitor_last_success_timestamp_seconds)
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: No gateway exports the reviews
          description: The gateway is down, is not scraped, or lacks MONITOR_INTERVAL_SECONDS.
