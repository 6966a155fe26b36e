#!/bin/bash
# Checks the C sources: their layout, the compiler's warnings and clang-tidy's.
# Usage: bash tools/lint-c.sh [format] [warnings] [tidy]   (all three by default)
set -euo pipefail

read -ra flags <<< "-std=c11 $(R CMD config --cppflags | sed 's/-I/-isystem /g')"

check_format() {
  git ls-files -z --cached --others --exclude-standard '*.c' '*.h' |
    xargs -0 clang-format --dry-run --Werror
}

# Some warnings come from the optimiser, so a syntax check alone would miss them.
check_warnings() {
  printf '%s\n' src/*.c | xargs -n 1 $(R CMD config CC) "${flags[@]}" -O2 -c -o /dev/null \
    -Wall -Wextra -Wpedantic -Wstrict-prototypes -Wmissing-prototypes -Werror
}

check_tidy() {
  clang-tidy --quiet src/*.c -- "${flags[@]}" 2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
}

(($#)) || set -- format warnings tidy
for check in "$@"; do "check_$check"; done
