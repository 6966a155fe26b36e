#!/bin/bash
# Fails if man/, NAMESPACE or src/routines.h is not what 'make docs' makes of the sources. Changes nothing.
set -euo pipefail

copy=build/docs-check
rm -rf "$copy"
mkdir -p "$copy/src"
cp -R DESCRIPTION NAMESPACE R man inst "$copy"
cp src/Makevars src/*.[ch] "$copy/src"
rm "$copy"/man/*.Rd
Rscript tools/register.R "$copy"
Rscript -e 'roxygen2::roxygenise(commandArgs(TRUE))' "$copy" > "$copy.log" 2>&1 ||
  { cat "$copy.log"; exit 1; }
for generated in man NAMESPACE src/routines.h; do
  diff -ru "$generated" "$copy/$generated" || { echo "$generated is stale: run 'make docs'." >&2; exit 1; }
done
