apiVersion: v1
kind: Service
metadata:
  {{- include "guard.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    {{- include "guard.selector" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ .Values.webhook.port }}
      targetPort: webhook
    {{- if .Values.metrics.enabled }}
    - name: metrics
      port: {{ .Values.metrics.port }}
      targetPort: metrics
    {{- end }}
