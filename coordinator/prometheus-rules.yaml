# Example alert rules for a Prometheus job named oddout. See docs/http.md.
groups:
  - name: oddout
    rules:
      # Incidents have had their hold time already, so this needs no `for`.
      - alert: OddoutIncident
        expr: oddout_incident_start_timestamp_seconds{muted="false"}
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.sensor $labels.node }}: {{ $labels.kind }}"

      - alert: OddoutCoordinatorDown
        expr: up{job="oddout"} == 0 or absent(up{job="oddout"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The coordinator does not answer, so no sensor is being watched

      - alert: OddoutStoreFailing
        expr: oddout_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The coordinator cannot write its store

      - alert: OddoutAlertsStuck
        expr: oddout_alerts_waiting > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The alert command keeps failing

      - alert: OddoutSensorNotJudged
        expr: oddout_sensor_state{state=~"unknown|unjudged"}
        for: 2h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.sensor }} has been {{ $labels.state }} for two hours"

      - alert: OddoutNodeProblem
        expr: oddout_node_problem
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.node }}: {{ $labels.problem }}"
