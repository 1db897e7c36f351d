packages:
  - packages/*
  - apps/*
  - bench

allowBuilds:
  esbuild: true

catalog:
  "@kubernetes/client-node": ^1.4.0
  js-yaml: ^5.6.2
  p-map: ^7.1.2
  semver: ^7.8.6
  zod: ^4.6.7
