{{- if not (include "guard.selfManaged" .) }}
{{- $name := include "guard.name" . }}
{{- if not .Values.certificates.issuerRef -}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "guard.metadata" (list . "-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "guard.metadata" (list . "-root") | nindent 2 }}
spec:
  isCA: true
  commonName: eks-auth-guard
  secretName: {{ $name }}-root
  duration: 87600h
  privateKey:
    algorithm: ECDSA
    # With its key kept, a renewed CA still vouches for the certificate that the pods serve.
    rotationPolicy: Never
  issuerRef:
    name: {{ $name }}-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "guard.metadata" (list . "") | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-root
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "guard.metadata" (list . "") | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  duration: {{ .Values.certificates.lifetime }}
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- .Values.certificates.issuerRef | default (dict "name" $name) | toYaml | nindent 4 }}
{{- end }}
