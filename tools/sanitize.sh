#!/bin/bash
# On a build with the address and undefined-behaviour sanitizers, runs the tests, and then every C
# entry point under gctorture(). Given an R script, runs that instead.
# Usage: bash tools/sanitize.sh [SCRIPT [ARGUMENT...]]
set -euo pipefail

out=$PWD/build/sanitize
rm -rf "$out"
mkdir -p "$out/library" "$out/recalibrate/src"
cp -R DESCRIPTION NAMESPACE R $(compgen -G inst) "$out/recalibrate"
cp src/Makevars src/*.[ch] "$out/recalibrate/src"

sanitizers='-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'
cat > "$out/Makevars" << END
CC = gcc
CFLAGS = -O1 -g -fno-omit-frame-pointer $sanitizers
LDFLAGS += $sanitizers
END
R_MAKEVARS_USER=$out/Makevars R CMD INSTALL --no-test-load --library="$out/library" \
  "$out/recalibrate" > "$out/install.log" 2>&1 || { cat "$out/install.log"; exit 1; }

# R itself is not instrumented, so the runtime is preloaded, with libstdc++ for the exceptions that
# other packages throw. R frees nothing at exit, so leaks are not reported.
sanitized() {
  R_LIBS=$out/library${R_LIBS:+:$R_LIBS} \
    LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0 \
    UBSAN_OPTIONS=print_stacktrace=1 Rscript "$@"
}

if (($#)); then
  sanitized "$@"
else
  # The long simulations reach no C that the other tests do not.
  NOT_CRAN=false sanitized tools/torture-record.R
  sanitized tools/torture-replay.R
fi
