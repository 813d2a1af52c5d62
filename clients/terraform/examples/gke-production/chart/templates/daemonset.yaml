apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      nodeSelector:
        cloud.google.com/gke-gpu: "true"
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
      containers:
        - name: exporter
          image: {{ required "image is required" .Values.image }}
