#!/bin/bash
# Installs the package outside the checkout, from the built tarball and from a local git URL, and
# runs the README's R code against each. The git URL gives the last commit.
# Blocks that install the package are left out, since this script does that itself.
set -euo pipefail

root=$PWD
Rscript tools/need.R remotes
export R_LIBS=$root/build/library${R_LIBS:+:$R_LIBS}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

awk '/^``` *\{?[rR]\}?$/ { inside = 1; block = ""; next }
     /^```/ && inside { inside = 0; if (block !~ /install[._]/) printf "%s", block }
     inside { block = block $0 "\n" }' "$root/README.md" > readme.R
grep -q 'recalibrate(' readme.R || { echo "README.md has no R example." >&2; exit 1; }

from_tarball() {
  (cd "$root" && bash tools/build.sh "$scratch") && R CMD INSTALL --library="$1" recalibrate_*.tar.gz
}

from_git() {
  Rscript -e 'args <- commandArgs(TRUE)
    remotes::install_git(args[[1]], lib = args[[2]], git = "external", upgrade = "never", force = TRUE)' \
    "file://$root" "$1"
}

for source in tarball git; do
  library=$scratch/$source
  mkdir "$library"
  "from_$source" "$library" > "$source.log" 2>&1 || { cat "$source.log"; exit 1; }
  R_LIBS=$library:$R_LIBS Rscript -e 'stopifnot(dirname(find.package("recalibrate")) == commandArgs(TRUE))
    options(warn = 2); source("readme.R", echo = TRUE)' "$library" > "$source.log" 2>&1 ||
    { cat "$source.log"; exit 1; }
  echo "Installed from $source, and ran the README's $(wc -l < readme.R) lines of R."
done
