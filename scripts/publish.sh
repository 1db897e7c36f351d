#!/usr/bin/env bash
# Publishes the packages whose versions are new. The release workflow runs this.
set -euo pipefail

# Provenance is refused unless each package names the repository that built it.
for folder in packages/* apps/*; do
  (cd "$folder" && npm pkg set repository.type=git "repository.directory=$folder" \
    "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git")
done
PNPM_CONFIG_GIT_CHECKS=false pnpm changeset publish
