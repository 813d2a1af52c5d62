apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: {{ .Release.Name }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      priorityClassName: system-node-critical
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: plugin
          image: {{ .Values.image | quote }}
          env:
            - name: MIG_STRATEGY
              value: {{ .Values.migStrategy | quote }}
          volumeMounts:
            - name: sockets
              mountPath: /var/lib/kubelet/device-plugins
      volumes:
        - name: sockets
          hostPath:
            path: /var/lib/kubelet/device-plugins
