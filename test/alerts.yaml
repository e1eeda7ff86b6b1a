# Run with: promtool test rules test/alerts.yaml
rule_files: [../deploy/chart/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy guard raises nothing, whatever other webhooks do
    interval: 1m
    input_series:
      - {series: eks_auth_guard_facts_age_seconds, values: 30x40}
      - {series: eks_auth_guard_probe_success, values: 1x40}
      - {series: eks_auth_guard_certificate_expiry_timestamp_seconds, values: 86400x40}
      - {series: 'eks_auth_guard_audit_findings{rule="entry-stale", role="node", severity="warning"}', values: 1x40}
      - {series: 'apiserver_admission_webhook_fail_open_count{name="other.example.com"}', values: 0+1x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: the first request let through alerts, and the alert ends if there is no other
    interval: 1m
    input_series:
      - {series: eks_auth_guard_facts_age_seconds, values: 30x60}
      - {series: 'apiserver_admission_webhook_fail_open_count{name="validate.eks-auth-guard.local"}', values: _x20 1x40}
    promql_expr_test:
      - &firing
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{alertname="EKSAuthGuardFailingOpen"}', value: 1}]
      - {expr: ALERTS, eval_time: 45m, exp_samples: []}

  - name: no replica is scraped
    interval: 1m
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="EKSAuthGuardDown"}', value: 1}]}

  - name: each fault that lasts raises its alert
    interval: 1m
    input_series:
      - {series: eks_auth_guard_facts_age_seconds, values: 0+60x40}
      - {series: eks_auth_guard_probe_success, values: 0x40}
      - {series: eks_auth_guard_certificate_expiry_timestamp_seconds, values: 3600x40}
      - {series: 'eks_auth_guard_audit_findings{rule="entry-wrong-type", role="node", severity="error"}', values: 1x40}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {labels: '{alertname="EKSAuthGuardFactsStale"}', value: 1}
          - {labels: '{alertname="EKSAuthGuardProbeFailing"}', value: 1}
          - {labels: '{alertname="EKSAuthGuardCertificateExpiring"}', value: 1}
          - {labels: '{alertname="EKSAuthGuardAuditError"}', value: 1}
