# Irregular times of issue and waits for n rows, in three series and two groups.
random_dates <- function(n) {
  issued <- sample(round(cumsum(stats::rexp(n %/% 3L)), 1L), n, replace = TRUE)
  list(
    issued = issued, known = issued + sample(c(0.5, 1, 4), n, replace = TRUE),
    series = sample(c("a", "b", "c"), n, replace = TRUE), by = sample(2L, n, replace = TRUE)
  )
}

# A case of every kind that recalibrate_online() takes, with `x` and `y`.
online_cases <- function(n = 150L) {
  cases <- lapply(example_forms(n), `[`, c("x", "y"))
  y <- cases$normal$y
  p <- proportions(matrix(stats::runif(3L * n), n, dimnames = list(NULL, c("a", "b", "c"))), 1L)
  c(cases, list(
    points = list(x = predictive("point", location = mean(cases$normal$x)), y = y),
    mixed = list(x = c(cases$normal$x[1:50], cases$quantiles$x[-(1:50)]), y = y),
    binary = list(x = round(p[, 1L], 1L), y = stats::rbinom(n, 1L, 0.7)),
    classes = list(x = p, y = sample(c("a", "b", "c"), n, TRUE, c(0.7, 0.2, 0.1)))
  ))
}

# The numbers that a result stands for, with a row for each forecast.
online_values <- function(case, dates, rows = seq_along(case$y), track = TRUE) {
  numbers <- inherits(case$x, "predictive")
  result <- do.call(recalibrate_online, c(
    lapply(c(case, dates), slice, rows), list(track = track && numbers)
  ))
  unname(if (numbers) quantile(result, c(0.01, 0.3, 0.5, 0.95)) else as.matrix(result))
}

# For one series whose outcomes come `steps` dates later.
run_online <- function(x, y, steps = 1, ...) {
  recalibrate_online(x, y, seq_along(y), seq_along(y) + steps, ...)
}

online_loss <- function(x, y, rows = seq_along(y)) {
  levels <- 1:19 / 20
  mean(pinball_loss(quantile(x, levels), y, levels)[rows])
}
