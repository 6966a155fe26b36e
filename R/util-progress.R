# Progress bars for long jobs in interactive use.

progress <- new.env(parent = emptyenv())

# lapply() with a bar, which appears once the job has run for `patience` seconds. Loops inside
# such a loop show none of their own.
lapply_with_progress <- function(x, fn, patience = 1) {
  if (!is_interactive() || isTRUE(progress$running)) return(lapply(x, fn))
  bar <- NULL
  progress$running <- TRUE
  on.exit({
    progress$running <- FALSE
    if (!is.null(bar)) close(bar)
  })
  start <- proc.time()[["elapsed"]]
  lapply(seq_along(x), function(i) {
    if (is.null(bar) && proc.time()[["elapsed"]] - start >= patience) {
      bar <<- utils::txtProgressBar(0L, length(x), i - 1L, style = 3L, file = stderr())
    }
    result <- fn(x[[i]])
    if (!is.null(bar)) utils::setTxtProgressBar(bar, i)
    result
  })
}

# The option is the common switch for interactive behaviour; testthat turns it off.
is_interactive <- function() {
  isTRUE(getOption("rlang_interactive", interactive()))
}

# Names a stage that has no steps to count, if `data` is large enough for it to take seconds.
announce_stage <- function(data, stage, many = 2e6) {
  if (is_interactive() && !isTRUE(progress$running) && length(data$x) >= many) {
    message(stage, " ", count_of(NROW(data$x), "row"), "...")
  }
}
