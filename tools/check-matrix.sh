#!/bin/bash
# Checks the built tarball on this R and on conda-forge's current R, each with and without the
# suggested packages, and on the oldest R without them. Needs micromamba.
# Usage: [R_CURRENT=DIR] bash tools/check-matrix.sh [this-all current-bare oldest-bare ...]
#
# R_CURRENT is the conda environment, which is made if it is not there.
set -uo pipefail

out=$PWD/build/matrix
current=${R_CURRENT:-$PWD/build/r-current}
mkdir -p "$out"
rm -f "$out"/*.tar.gz
bash tools/build.sh "$out" > "$out/build.log" 2>&1 || { cat "$out/build.log"; exit 1; }

# Keeps this R's packages, which were built for it, away from the other. The flag is conda's own.
in_current() {
  env -u R_LIBS -u R_LIBS_SITE R_LIBS_USER=NULL _R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona \
    micromamba run --prefix "$current" "$@"
}

# conda-forge's R packages lag its R by a version, so they are built from CRAN, unoptimised for speed.
set_up_current() {
  [[ -d $current/conda-meta ]] ||
    micromamba create --yes --quiet --prefix "$current" --override-channels --channel conda-forge \
      r-base zlib
  printf '%s = -O0\n' CFLAGS CXXFLAGS CXX17FLAGS CXX20FLAGS FFLAGS FCFLAGS > "$out/Makevars"
  in_current env R_MAKEVARS_USER="$out/Makevars" USE_BUNDLED_LIBUV=1 Rscript -e '
    args <- commandArgs(TRUE)
    suggested <- trimws(sub("[(].*", "", strsplit(read.dcf("DESCRIPTION", "Suggests"), ",")[[1]]))
    wanted <- if (endsWith(args[[1]], "bare")) c("testthat", "knitr", "rmarkdown") else suggested
    absent <- setdiff(wanted, rownames(installed.packages()))
    if (length(absent)) install.packages(absent, repos = args[[2]], Ncpus = parallel::detectCores())
  ' "$1" "$(Rscript -e 'cat(getOption("repos")[["CRAN"]])')"
}

set_up_oldest() {
  [[ -d $current/conda-meta ]] ||
    micromamba create --yes --quiet --prefix "$current" --override-channels --channel conda-forge \
      r-base=4.1 r-testthat r-knitr r-rmarkdown
}

check() {
  local command=(bash tools/check.sh "$out/$1" "$out"/*.tar.gz)
  # R CMD check then hides all suggested packages but testthat and the vignettes' builders.
  [[ $1 == *-bare ]] &&
    command=(env _R_CHECK_DEPENDS_ONLY_=true _R_CHECK_FORCE_SUGGESTS_=false "${command[@]}")
  if [[ $1 == current-* ]]; then
    set_up_current "$1" && in_current "${command[@]}"
  elif [[ $1 == oldest-* ]]; then
    local current=$PWD/build/r-oldest
    set_up_oldest && in_current "${command[@]}"
  else
    "${command[@]}"
  fi
}

(($#)) || set -- this-all this-bare current-all current-bare oldest-bare
status=0
for setting in "$@"; do
  start=$SECONDS
  check "$setting" > "$out/$setting.log" 2>&1 || { status=1; cat "$out/$setting.log"; }
  echo "$setting: $(grep -ho -e 'R version [0-9.]*' -e '^Status.*' "$out/$setting.log" | xargs)" \
    "($((SECONDS - start)) s)"
done
exit "$status"
