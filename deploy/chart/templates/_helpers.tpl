{{/* One guard serves a cluster, so names do not follow the release's. */}}
{{- define "guard.name" -}}
{{ .Values.fullnameOverride | default "eks-auth-guard" }}
{{- end }}

{{- define "guard.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "guard.name" .) }}
{{- end }}

{{- define "guard.selector" -}}
app.kubernetes.io/name: eks-auth-guard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "guard.labels" -}}
{{ include "guard.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The name, namespace and labels of an object. It takes the root and a suffix for the name. */}}
{{- define "guard.metadata" -}}
{{- $root := first . -}}
name: {{ include "guard.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "guard.labels" $root | nindent 2 }}
{{- end }}

{{- define "guard.selfManaged" -}}
{{ if eq .Values.certificates.mode "self-managed" }}true{{ end }}
{{- end }}

{{- define "guard.audits" -}}
{{ if regexMatch "[1-9]" (toString .Values.auditInterval) }}true{{ end }}
{{- end }}

{{- define "guard.container" -}}
{{- $image := .Values.image -}}
image: {{ ternary (printf "%s@%s" $image.repository $image.digest) (printf "%s:%s" $image.repository ($image.tag | default .Chart.AppVersion)) (ne $image.digest "") | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml .Values.resources | nindent 2 }}
{{- end }}

{{- define "guard.pod" -}}
serviceAccountName: {{ include "guard.serviceAccount" . }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- if not .Values.fargate }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- if or .Values.tolerations .Values.gate.enabled }}
tolerations:
  {{- with .Values.tolerations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if .Values.gate.enabled }}
  # The guard must be able to run on a node that only it can release.
  - key: {{ .Values.gate.taint | quote }}
    operator: Exists
  {{- end }}
{{- end }}
{{- end }}

{{/* What the schema cannot say. */}}
{{- define "guard.validate" -}}
{{- $lookup := .Values.lookupTimeout -}}
{{- $milliseconds := ternary (trimSuffix "ms" $lookup | float64) (mulf (trimSuffix "s" $lookup | float64) 1000) (hasSuffix "ms" $lookup) -}}
{{- if gt (addf $milliseconds 1000) (mulf .Values.webhook.timeoutSeconds 1000) -}}
{{- fail "lookupTimeout must be at least a second below webhook.timeoutSeconds, or the API server gives up before the guard answers" -}}
{{- end -}}
{{- if and .Values.fargate .Values.hostNetwork -}}
{{- fail "Fargate has no hostNetwork: set only one of fargate and hostNetwork" -}}
{{- end -}}
{{- if and .Values.fargate .Values.serviceAccount.create (not .Values.serviceAccount.roleARN) (not (hasKey .Values.serviceAccount.annotations "eks.amazonaws.com/role-arn")) -}}
{{- fail "Pod Identity does not work on Fargate: set serviceAccount.roleARN, for IRSA" -}}
{{- end -}}
{{- if and (or .Values.fargate .Values.hostNetwork) (eq (int .Values.webhook.port) 10250) -}}
{{- fail "webhook.port 10250 is the kubelet's on Fargate and under hostNetwork: use 9443" -}}
{{- end -}}
{{- end }}
