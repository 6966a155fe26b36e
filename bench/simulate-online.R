# recalibrate_online() and p_anytime on simulated streams: the harm to right forecasts, the
# tracker's coverage, wild outcomes, and false alarms.
#
#   Rscript bench/simulate-online.R [PATTERN]

library(recalibrate)
source("bench/measure.R")
source("bench/online-streams.R")
source("bench/targets.R")

# `runs` groups of `count` series, with standard normal errors `z` that overlap as those of
# forecasts `steps` ahead do. Half of their variance is shared by the series.
noise <- function(dates, steps, count, runs) {
  walk <- function(n) {
    sums <- apply(matrix(rnorm((dates + steps) * n), ncol = n), 2L, cumsum)
    diff(sums, lag = steps) / sqrt(steps)
  }
  z <- (walk(count * runs) + walk(runs)[, rep(seq_len(runs), each = count)]) / sqrt(2)
  date <- rep(seq_len(dates), count * runs)
  list(
    z = as.vector(z), issued = date, known = date + steps,
    series = rep(seq_len(count), each = dates, times = runs),
    by = rep(seq_len(runs), each = dates * count)
  )
}

# Right forecasts `x` of each kind, with outcomes `y` made from the errors z.
right <- list(
  normal = function(z, m = rnorm(length(z))) list(x = predictive("norm", mean = m), y = m + z),
  skewed = function(z, m = rnorm(length(z))) {
    list(x = predictive("lnorm", meanlog = m, sdlog = 0.7), y = exp(m + 0.7 * z))
  },
  counts = function(z, m = exp(rnorm(length(z)))) {
    list(x = predictive("pois", lambda = m), y = qpois(pnorm(z), m))
  },
  rain = function(z, m = rnorm(length(z))) {
    list(x = predictive("norm", mean = m, lower = 0), y = pmax(m + z, 0))
  },
  quantiles = function(z, m = rnorm(length(z))) {
    list(x = predictive_quantiles(outer(m, qnorm(hub_levels), `+`), hub_levels), y = m + z)
  },
  events = function(z, p = plogis(rnorm(length(z), 0, 1.5))) list(x = p, y = 1 * (pnorm(z) < p)),
  classes = function(z, p = proportions(matrix(rexp(5L * length(z))^2, ncol = 5L), 1L)) {
    colnames(p) <- letters[1:5]
    list(x = p, y = letters[1L + rowSums(p %*% upper.tri(diag(5L), TRUE) < pnorm(z))])
  }
)

stream_of <- function(kind, ...) {
  stream <- noise(...)
  c(stream, kind(stream$z))
}

losses <- function(x, y) {
  if (inherits(x, "predictive")) return(pinball(quantile(x, hub_levels), y))
  if (is.matrix(x)) -log(x[cbind(seq_along(y), match(y, colnames(x)))]) else log_loss(x, y)
}

harm <- function() {
  excess <- function(kind, steps, count, ...) {
    stream <- stream_of(right[[kind]], 200L, steps, count, 200L %/% count)
    100 * (mean(losses(online(stream, ...), stream$y)) / mean(losses(stream$x, stream$y)) - 1)
  }
  designs <- list(steps = c(1L, 4L, 12L, 12L), count = c(1L, 1L, 1L, 5L))
  across <- function(kind, ...) mapply(excess, kind, designs$steps, designs$count, ...)
  table <- rbind(t(sapply(names(right), across)), normal_tracked = across("normal", track = TRUE))
  colnames(table) <- paste0(designs$steps, " steps, ", designs$count, " series")
  cat("Loss added to right forecasts over their first 200 dates, %\n")
  print(round(table, 2L))
  target("right numbers: loss added, %", max(table[1:5, ]), 0.5)
  target("right classifiers: loss added, %", max(table[6:7, ]), 1)
}

tracker <- function(dates = 3000L) {
  date <- seq_len(dates)
  flip <- function(steps) (-1)^(date %/% steps)
  errors <- list(
    flip = function(steps) 2 * flip(steps) + rnorm(dates, 0, 0.5),
    tight_flip = function(steps) 3 * flip(steps) + rnorm(dates, 0, 0.05),
    slow_flip = function(steps) 2 * flip(3L * steps) + rnorm(dates, 0, 0.5),
    width_flip = function(steps) rnorm(dates, 0, 3^flip(steps)),
    skewed = function(steps) rexp(dates)^2,
    drift = function(steps) date / 200 + rnorm(dates)
  )
  gap <- function(error, steps, track) {
    y <- error(steps)
    x <- predictive("norm", mean = numeric(dates))
    q <- quantile(online(list(x = x, y = y, issued = date, known = date + steps), track = track),
                  hub_levels)
    below <- colMeans(y <= q) - hub_levels
    100 * max(abs(c(below, below - rev(below))))
  }
  steps <- c(`1` = 1L, `4` = 4L, `12` = 12L)
  table <- t(sapply(errors, function(error) {
    c(default = sapply(steps, gap, error = error, track = FALSE),
      tracked = sapply(steps, gap, error = error, track = TRUE))
  }))
  cat("Largest gap in points over 23 quantiles and 11 central intervals, by steps ahead\n")
  print(round(table, 1L))
  target("tracker: largest gap in coverage, points", max(table[, 4:6]), 2)
}

wild <- function() {
  point <- function(z, m = rnorm(length(z))) list(x = predictive("point", location = m), y = m + z)
  after <- function(kind, at, bias) {
    stream <- stream_of(kind, 300L, 1L, 1L, 20L)
    stream$y <- stream$y + bias
    later <- stream$issued > max(at) + 20L & stream$issued <= max(at) + 120L
    clean <- mean(losses(online(stream), stream$y)[later])
    stream$y[stream$issued %in% at] <- 1e30
    mean(losses(online(stream), stream$y)[later]) / clean
  }
  places <- list(first = 1L, first_two = 1:2, one = 150L, two = 150:151)
  table <- rbind(
    right = sapply(places, after, kind = right$normal, bias = 0),
    biased = sapply(places, after, kind = right$normal, bias = 3),
    points = sapply(places, after, kind = point, bias = 3)
  )
  cat("Loss 21 to 120 dates after outcomes of 1e30, over the loss without them\n")
  print(round(table, 3L))
}

# With a time for each row, a long wait overlaps thousands of rows that have nothing in common.
queue <- function(n = 20000L) {
  p <- plogis(rnorm(n, 0, 1.5))
  y <- rbinom(n, 1L, plogis(0.6 * qlogis(p) + 0.3))
  ratio <- function(wait) {
    repaired <- online(list(x = p, y = y, issued = seq_len(n), known = seq_len(n) + wait))
    mean(log_loss(repaired, y)) / mean(log_loss(p, y))
  }
  cat("Loss over a faulty classifier's, by the rows that are issued during a wait\n")
  print(round(sapply(c(`1` = 1, `30` = 30, `1000` = 1000), ratio), 3L))
}

anytime <- function(runs = 200L) {
  internal <- asNamespace("recalibrate")
  kinds <- c(right[c("normal", "counts", "rain", "events", "classes")], list(
    tied_quantiles = function(z, m = exp(rnorm(length(z)))) {
      levels <- c(0.1, 0.25, 0.5, 0.75, 0.9)
      q <- outer(m, levels, function(m, level) qpois(level, m))
      list(x = predictive_quantiles(q, levels, lower = 0), y = qpois(pnorm(z), m))
    },
    draws = function(z) {
      draws <- pmax(matrix(rnorm(8L * length(z)), ncol = 8L), 0)
      list(x = predictive_draws(draws, lower = 0), y = pmax(z, 0))
    }
  ))
  # The report's other columns would take far longer than this one.
  alarms <- function(kind, steps, shift = 0, dates = 1000L) {
    stream <- noise(dates, steps, 1L, runs)
    made <- kind(stream$z + shift)
    data <- internal$read_data(made$x, made$y, stream[c("issued", "known", "by")])
    100 * mean(unlist(internal$map_groups(data, internal$anytime_column)) <= 0.05)
  }
  table <- t(sapply(kinds, function(kind) {
    c(
      `1 step` = alarms(kind, 1L), `4 steps` = alarms(kind, 4L),
      `shift of 0.5, 200 dates` = alarms(kind, 1L, 0.5, 200L)
    )
  }))
  cat("Runs in which p_anytime ever reaches 0.05, %: right forecasts over 1,000 dates\n")
  print(table)
  target("p_anytime: false alarms, %", max(table[, 1:2]), 5)
}

cases <- list(harm = harm, tracker = tracker, wild = wild, queue = queue, anytime = anytime)
for (case in chosen_cases(cases)) {
  set.seed(1)
  case()
  cat("\n")
}
