apiVersion: v2
name: web
description: A Deployment, a Service and a hook, each of which Helm waits for.
version: 0.1.0
