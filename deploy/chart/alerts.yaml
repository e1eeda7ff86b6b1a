groups:
  - name: eks-auth-guard
    rules:
      - alert: EKSAuthGuardFailingOpen
        # The API server's counter appears with its first failure, which increase() alone would miss.
        expr: >-
          increase(apiserver_admission_webhook_fail_open_count{name=~".+[.]eks-auth-guard[.]local"}[15m]) > 0
          or (apiserver_admission_webhook_fail_open_count{name=~".+[.]eks-auth-guard[.]local"} > 0
          unless apiserver_admission_webhook_fail_open_count offset 15m)
        labels: {severity: warning}
        annotations:
          summary: The API server could not call eks-auth-guard, and let a request through unchecked.
          description: Run eks-auth-guard selftest for the cause, and eks-auth-guard audit for what got through.
      - alert: EKSAuthGuardDown
        expr: absent(eks_auth_guard_facts_age_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No replica of eks-auth-guard is being scraped.
          description: Look at its pods. While it is down, nothing guards aws-auth and the node classes.
      - alert: EKSAuthGuardProbeFailing
        expr: max(eks_auth_guard_probe_success) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The API server does not call eks-auth-guard.
          description: The guard's log, or eks-auth-guard selftest, names the likely cause.
      - alert: EKSAuthGuardFactsStale
        expr: max(eks_auth_guard_facts_age_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: eks-auth-guard has not been able to read EKS for over ten minutes.
          description: Changes pass with a warning that they were not checked. The guard's log names the failing call.
      - alert: EKSAuthGuardCertificateExpiring
        expr: min(eks_auth_guard_certificate_expiry_timestamp_seconds) - time() < 6 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The serving certificate of eks-auth-guard is missing, or expires within six hours.
          description: It should have renewed itself. Look at the guard's log, or at cert-manager's Certificate.
      - alert: EKSAuthGuardAuditError
        expr: max by (rule, role) (eks_auth_guard_audit_findings{severity="error"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Nodes are broken, or will be at the next scale-up: {{ $labels.rule }} {{ $labels.role }}"
          description: Run eks-auth-guard audit for the cause and the fix.
