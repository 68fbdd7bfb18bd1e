repo:
  namespace: octopir
  api: v2.0
