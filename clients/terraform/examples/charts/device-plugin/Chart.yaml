apiVersion: v2
name: device-plugin
description: NVIDIA's device plugin as a DaemonSet, in the least form that makes GPUs allocatable.
version: 0.1.0
