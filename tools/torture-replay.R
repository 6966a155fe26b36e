# Repeats the calls that tools/torture-record.R saved, with a garbage collection at every
# allocation, which exposes unprotected objects. Each must give the same result as without.
# Usage: Rscript tools/torture-replay.R

package <- asNamespace("recalibrate")
entries <- getDLLRegisteredRoutines("recalibrate")$.Call
recorded <- readRDS("build/sanitize/calls.rds")
invisible(compiler::enableJIT(0L))

# Solvers are given R functions, which still call the recorder.
most_per_entry <- 0L

# Only the C is on trial, and R code under torture takes minutes.
untortured <- function(arg) {
  if (!is.function(arg)) return(arg)
  function(...) {
    before <- gctorture(FALSE)
    on.exit(gctorture(before))
    arg(...)
  }
}

survives <- function(args, name) {
  call <- as.call(c(.Call, list(package[[name]]), lapply(args, untortured)))
  expected <- eval(call)
  gctorture(TRUE)
  result <- eval(call)
  gctorture(FALSE)
  identical(result, expected)
}

unexercised <- setdiff(names(entries), names(recorded))
is_sound <- function(name) all(vapply(recorded[[name]], survives, NA, name))
changed <- Filter(Negate(is_sound), names(recorded))
writeLines(c(
  sprintf("No test reaches %s", unexercised), sprintf("gctorture() changes %s", changed),
  sprintf(
    "gctorture: %d calls to %d of %d entry points",
    sum(lengths(recorded)), length(recorded), length(entries)
  )
))
quit(status = as.integer(length(unexercised) + length(changed) > 0L))
