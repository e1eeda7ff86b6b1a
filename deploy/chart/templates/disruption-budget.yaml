{{- if .Values.podDisruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "guard.metadata" (list . "") | nindent 2 }}
spec:
  maxUnavailable: 1
  # A guard that is not ready must never hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "guard.selector" . | nindent 6 }}
{{- end }}
