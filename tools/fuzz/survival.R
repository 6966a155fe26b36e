# Recipes for survival curves and censored outcomes.

make_curves <- function(n, unit) {
  size <- pick(1L, 3L, 8L)
  hazards <- matrix(spice(stats::rexp(n * size, size), c(0, 1e-300, 1e-17, 40, Inf)), n, size)
  survival <- exp(-matrix(t(apply(hazards, 1L, cumsum)), n, size))
  times <- unit * cumsum(spice(stats::rexp(size, size / 2), c(1e-9, 1e9)))
  build("predictive_survival", list(with_missing(survival), times), valid_forecasts)
}

censored_times <- function(n, unit, causes = 1L) {
  time <- unit * pick(stats::rexp(n), ceiling(4 * stats::rexp(n)) / 4)
  status <- spice(pick_from(c(0L, rep(seq_len(causes), 2L)), n), c(0L, 1L))
  if (causes > 1L) status <- factor(status, 0:causes, c("censored", "a", "b"))
  # Surv() warns about having no rows.
  suppressWarnings(survival::Surv(with_missing(spice(time, c(0, 1e-300, 1e300))), status))
}

# A curve that ends has no values beyond, so these answers may be missing.
ask_curves <- function(x, unit) {
  reach(paste("form", form_kinds(attr(x, "blocks"))))
  times <- unit * scales(length(x))
  attempt("ppredictive", list(times, x), function(answer, args) stopifnot(in_unit(answer)))
  attempt("dpredictive", list(times, x), function(answer, args) stopifnot(at_most(0, answer)))
  attempt("quantile", list(x, probs = c(0, 0.2, 0.6, 1)), function(answer, args) {
    if (identical(args$probs, c(0, 0.2, 0.6, 1))) stopifnot(at_most(answer[, -4L], answer[, -1L]))
  }, "predictive")
  for (fn in c("mean", "summary", "format")) attempt(fn, list(x), class = "predictive")
  if (chance(0.3)) plot_forecasts(x)
}

survival_episode <- function() {
  n <- row_count()
  unit <- units_of_measure()
  x <- if (chance(0.7)) make_curves(n, unit) else predictive("exp", rate = stats::rlnorm(n) / unit)
  if (is.null(x)) return()
  ask_curves(pick(x, transform_randomly(x, 1L)), unit)
  task <- pick("survival", "horizon")
  rows <- list(x = x, y = censored_times(n, unit))
  if (task == "horizon") {
    rows$horizon <- unit * pick(0.1, 0.5, 1)
    if (chance(0.7)) rows$x <- with_missing(chances(n))
    if (chance(0.3)) rows[c("y", "event")] <- list(censored_times(n, unit, 2L), "a")
  } else {
    rows <- c(rows, some(resolution = unit / 4))
  }
  after <- fit_and_use(task, rows, rows$x)
  if (inherits(after, "predictive")) ask_curves(after, unit)
  diagnose_rows(task, rows)
}

# Ordinary rows for the checks of answers: times whose hazard is not quite as forecast.
censored_rows <- function(n, unit, task) {
  rate <- stats::rlnorm(n, 0, 0.6)
  event <- stats::rexp(n, 1.5 * sqrt(rate))
  end <- stats::runif(n, 0.3, 3)
  times <- 1:12 / 4
  x <- pick(
    predictive("exp", rate = rate / unit), predictive_survival(exp(-rate %o% times), unit * times)
  )
  list(
    x = if (task == "horizon") 1 - exp(-rate * 0.6) else x,
    y = survival::Surv(unit * pmin(event, end), event <= end), unit = unit
  )
}
