#!/bin/bash
# Builds the tarball into OUT_DIR, from a copy without ignored files: R CMD build would first copy
# all of build/.
# Usage: bash tools/build.sh OUT_DIR
set -euo pipefail

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents --target-directory="$copy"
cd "$1"
R CMD build "$copy"
