# The self-test dry-runs an annotation on this, since a dry run on aws-auth needs the right to write it.
# The replicas also note here which findings of the audit they have announced.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "guard.metadata" (list . "-probe") | nindent 2 }}
