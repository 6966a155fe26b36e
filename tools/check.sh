#!/bin/bash
# Runs R CMD check --as-cran, and fails on any error, warning or note.
# Usage: bash tools/check.sh OUT_DIR [TARBALL]   (the checkout is built if there is no TARBALL)
# CHECK_FLAGS, if set, holds further options for R CMD check.
set -euo pipefail

tarball=${2:+$(realpath "$2")}
rm -rf "$1"
mkdir -p "$1"
if [[ -z $tarball ]]; then
  bash tools/build.sh "$1"
  tarball=$(realpath "$1"/*.tar.gz)
fi
cd "$1"
if (($(stat -c %s "$tarball") > 5000000)); then
  echo "The tarball is over CRAN's limit of 5 MB." >&2
  exit 1
fi

# An empty repository stands in for those that R searches for dependency cycles and orphans, which a
# package that imports only R's own cannot have.
mkdir -p empty/src/contrib empty/web/packages
touch empty/src/contrib/PACKAGES
Rscript -e 'saveRDS(cbind(Package = "none", Maintainer = "none"), "empty/web/packages/packages.rds")'
echo "options(repos = stats::setNames(rep('file://$PWD/empty', 4), c('CRAN', 'BioCsoft', 'BioCann', 'BioCexp')))" > Rprofile
export R_PROFILE_USER=$PWD/Rprofile

# The first two settings leave out what needs the network: CRAN's records, URLs and the clock.
# The PDF manual is checked where there is LaTeX.
manual=$(command -v pdflatex > /dev/null || echo --no-manual)
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
  R CMD check --as-cran $manual ${CHECK_FLAGS:-} "$tarball"
log=recalibrate.Rcheck/00check.log
# Old versions of R note the suggested packages that a run leaves out on purpose.
expected=OK
grep -qx '\* checking package dependencies \.\.\. NOTE' "$log" &&
  [[ ${_R_CHECK_FORCE_SUGGESTS_:-} == false ]] && expected='1 NOTE'
grep -qx "Status: $expected" "$log"
