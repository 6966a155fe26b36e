#!/bin/bash
# Fails if man/ or NAMESPACE is not what roxygen2 makes of the sources. Changes nothing.
set -euo pipefail

copy=build/docs-check
rm -rf "$copy"
mkdir -p "$copy/src"
cp -R DESCRIPTION NAMESPACE R man inst "$copy"
cp src/Makevars src/*.[ch] "$copy/src"
rm "$copy"/man/*.Rd
Rscript -e 'roxygen2::roxygenise(commandArgs(TRUE))' "$copy" > "$copy.log" 2>&1 ||
  { cat "$copy.log"; exit 1; }
if ! diff -ru man "$copy/man" || ! diff -u NAMESPACE "$copy/NAMESPACE"; then
  echo "man/ or NAMESPACE is stale: run 'make docs'." >&2
  exit 1
fi
