#!/bin/bash
# Tests the package beside conda-forge's tidymodels, tailor and lme4, and knits the vignette that
# needs them. Needs micromamba.
# Usage: [R_PARTNERS=DIR] bash tools/check-partners.sh
set -euo pipefail

partners=${R_PARTNERS:-$PWD/build/r-partners}
[[ -d $partners/conda-meta ]] ||
  micromamba create --yes --quiet --prefix "$partners" --override-channels --channel conda-forge \
    r-base r-tidymodels r-tailor r-xgboost r-mlr3 r-lme4 r-testthat r-knitr

# Keeps this R's packages, which were built for it, away from the other.
in_partners() {
  env -u R_LIBS -u R_LIBS_SITE R_LIBS_USER=NULL micromamba run --prefix "$partners" "$@"
}

out=$PWD/build/partners
rm -rf "$out"
mkdir -p "$out"
cp -R DESCRIPTION NAMESPACE R src inst "$out"
in_partners R CMD INSTALL --preclean --no-docs "$out" > "$out.log" 2>&1 || { cat "$out.log"; exit 1; }
in_partners Rscript -e 'testthat::test_dir("tools/partners", reporter = "summary")' \
  -e 'knitr::knit("tools/partners/tidymodels.Rmd", "vignettes/tidymodels.Rmd", quiet = TRUE)'
