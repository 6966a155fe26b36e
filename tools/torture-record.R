# Runs the tests, and saves some of the calls that they make to each C entry point.
# Usage: Rscript tools/torture-record.R

package <- asNamespace("recalibrate")
most_per_entry <- 6L
recorded <- new.env()

record_call <- function(entry, ...) {
  result <- .Call(entry, ...)
  calls <- recorded[[entry$name]]
  if (length(calls) < most_per_entry && utils::object.size(list(...)) < 1e6) {
    # Optional arguments, flags and operation codes choose different paths through the C.
    shape <- toString(lapply(list(...), function(x) {
      if (length(x) == 1L && (is.logical(x) || is.integer(x))) x else typeof(x)
    }))
    if (!shape %in% names(calls)) recorded[[entry$name]][[shape]] <- list(...)
  }
  result
}

for (name in ls(package, all.names = TRUE)) {
  fn <- package[[name]]
  if (is.function(fn) && ".Call" %in% all.names(body(fn))) {
    body(fn) <- do.call(substitute, list(body(fn), list(.Call = record_call)))
    utils::assignInNamespace(name, fn, package)
  }
}

# tools/test.R ends by quitting, which runs this.
.Last <- function() saveRDS(as.list(recorded), "build/sanitize/calls.rds") # nolint: object_name.
source("tools/test.R")
