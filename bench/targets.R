# Prints a measured figure beside its target.

target <- function(label, value, most = Inf, least = -Inf, note = "") {
  met <- all(is.finite(value), value <= most, value >= least)
  goal <- if (least == -Inf) paste("at most", most) else paste(least, "to", most)
  if (most == Inf) goal <- if (least == -Inf) "finite" else paste("at least", least)
  shown <- paste(signif(value, 4L), collapse = " ")
  cat(sprintf("%-7s %-52s %s (%s) %s\n", if (met) "met" else "MISSED", label, shown, goal, note))
}

geometric_mean <- function(x) exp(mean(log(x)))

quietly <- function(code) suppressWarnings(code, classes = "recalibrate_warning")

# Runs the functions in `studies` that the command line names, or all of them, each from one seed.
run_studies <- function(studies, seed = 1L) {
  chosen <- commandArgs(trailingOnly = TRUE)
  for (name in if (length(chosen)) match.arg(chosen, names(studies), TRUE) else names(studies)) {
    set.seed(seed)
    quietly(studies[[name]]())
  }
}
