apiVersion: v2
name: gpu-metrics
description: One metrics exporter on each GPU node
version: 0.1.0
