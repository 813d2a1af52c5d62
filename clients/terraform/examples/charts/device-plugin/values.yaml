image: nvcr.io/nvidia/k8s-device-plugin:v0.17.1
migStrategy: single
nodeSelector: {}
tolerations:
  - operator: Exists
