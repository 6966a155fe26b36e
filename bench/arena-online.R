# Scores recalibrate_online() on real streams, beside adaptive conformal inference (ACI; Gibbs and
# Candes 2021) and online Platt scaling (Gupta and Ramdas 2023). Losses are over the raw forecast's,
# on the test rows: pinball loss at the hubs' 23 levels, or log loss.
#
#   Rscript bench/arena-online.R [DATA_DIR]

library(recalibrate)
source("bench/online-streams.R")
source("bench/targets.R")

streams <- read_streams(c(commandArgs(trailingOnly = TRUE), "../shared/data")[[1L]])

# `learn(rows, usable)` for each series and group. Its rows come in order of time, and the first
# usable[i] of their outcomes are known when row i is issued.
each_series <- function(stream, learn) {
  keys <- paste(stream$series, stream$by, character(length(stream$y)))
  sorted <- order(stream$issued, stream$known)
  pieces <- split(sorted, keys[sorted])
  results <- lapply(pieces, function(rows) {
    as.matrix(learn(rows, findInterval(stream$issued[rows], stream$known[rows])))
  })
  do.call(rbind, results)[order(unlist(pieces)), ]
}

# ACI on the errors about the median, a level at a time, with conformalForecast's defaults. An
# infinite end is scored at the most extreme error so far, and crossed quantiles are sorted.
aci <- function(stream, raw, rate = 0.005, least = 10L) {
  median <- raw[, hub_levels == 0.5]
  each_series(stream, function(rows, usable) {
    errors <- (stream$y - median)[rows]
    offsets <- raw[rows, , drop = FALSE] - median[rows]
    levels <- hub_levels
    for (i in which(usable >= least)) {
      fresh <- seq_len(usable[[i]] - usable[[i - 1L]]) + usable[[i - 1L]]
      for (j in fresh[usable[fresh] >= least]) {
        levels <- levels + rate * (hub_levels - (errors[[j]] <= offsets[j, ]))
      }
      m <- usable[[i]]
      ranks <- ifelse(hub_levels < 0.5, floor(levels * (m + 1)), ceiling(levels * (m + 1)))
      offsets[i, ] <- sort.int(errors[seq_len(m)], method = "quick")[pmin(pmax(ranks, 1), m)]
    }
    t(apply(median[rows] + offsets, 1L, sort.int, method = "quick"))
  })
}

# The same by conformalForecast::acp(), for one series that is forecast one step ahead.
peer_aci <- function(stream, raw) {
  if (!requireNamespace("conformalForecast", quietly = TRUE)) return(NULL)
  if (length(unique(stream$series)) != 1L || !all(stream$by == 1)) return(NULL)
  median <- raw[, hub_levels == 0.5]
  errors <- stream$y - median
  forecasts <- list(
    x = ts(stream$y), MEAN = ts(cbind(median)), ERROR = ts(cbind(errors)), forward = FALSE
  )
  fit <- conformalForecast::acp(forecasts, alpha = 2 * hub_levels[hub_levels < 0.5])
  q <- cbind(sapply(fit$LOWER, as.vector), median, sapply(fit$UPPER, as.vector))
  before <- function(extreme) median + c(0, extreme(errors))[seq_along(errors)]
  q <- ifelse(q == Inf, before(cummax), ifelse(q == -Inf, before(cummin), q))
  t(apply(replace(q, is.na(q), 0), 1L, sort))
}

# By the online Newton step, with its authors' constants.
online_platt <- function(stream, gamma = 0.1, rho = 100) {
  each_series(stream, function(rows, usable) {
    x <- cbind(qlogis(pmin(pmax(stream$x[rows], 1e-6), 1 - 1e-6)), 1)
    theta <- c(1, 0)
    curvature <- diag(rho, 2L)
    p <- numeric(length(rows))
    for (i in seq_along(rows)) {
      seen <- if (i > 1L) usable[[i - 1L]] else 0L
      for (j in seq_len(usable[[i]] - seen) + seen) {
        gradient <- (plogis(sum(theta * x[j, ])) - stream$y[rows[[j]]]) * x[j, ]
        curvature <- curvature + tcrossprod(gradient)
        theta <- theta - solve(curvature, gradient) / gamma
      }
      p[[i]] <- plogis(sum(theta * x[i, ]))
    }
    p
  })
}

# recalibrate_online() with one of its steps replaced.
without <- function(name, replacement, stream) {
  original <- get(name, asNamespace("recalibrate"))
  on.exit(utils::assignInNamespace(name, original, "recalibrate"))
  utils::assignInNamespace(name, replacement, "recalibrate")
  online(stream)
}
no_map <- function(schedule, pits, levels) {
  list(old = rep(1, length(pits$z)) %o% c(-4, 4), new = c(-4, 4))
}
fixed_weight <- function(weight) function(schedule, y, ...) rep(weight, length(y))

numbers <- t(sapply(streams$numbers, function(stream) {
  raw <- quantile(stream$x, hub_levels)
  ours <- lapply(FUN = quantile, probs = hub_levels, list(
    online = online(stream), tracked = online(stream, track = TRUE),
    no_map = without("follow_pits", no_map, stream),
    map_only = without("regression_weights", fixed_weight(0), stream),
    regression_only = without("regression_weights", fixed_weight(1 - 1e-6), stream)
  ))
  loss <- function(q) if (is.null(q)) NA else mean(pinball(q, stream$y)[stream$test])
  cover <- function(q) 100 * mean((q[, 3L] <= stream$y & stream$y <= q[, 21L])[stream$test])
  lowest <- quantile(stream$x, 0)[, 1L]
  peers <- list(aci = aci(stream, raw), conformalForecast = peer_aci(stream, raw))
  peers <- lapply(peers, function(q) if (!is.null(q)) pmax(q, lowest))
  c(
    sapply(c(peers, ours), loss) / loss(raw),
    cover = sapply(c(list(raw = raw), ours[1:2]), cover)
  )
}))

events <- t(sapply(streams$events, function(stream) {
  loss <- function(p) mean(log_loss(p, stream$y)[stream$test])
  c(online_platt = loss(online_platt(stream)), online = loss(online(stream))) / loss(stream$x)
}))

column_means <- function(x) apply(x, 2L, geometric_mean)
ratios <- numbers[, !startsWith(colnames(numbers), "cover")]
print(round(rbind(ratios, geometric_mean = column_means(ratios)), 3L))
cat("\nCoverage of 90% intervals\n")
print(round(numbers[, startsWith(colnames(numbers), "cover")]))
cat("\n")
print(round(rbind(events, geometric_mean = column_means(events)), 4L))

cat("\n")
target("numbers: geometric mean", column_means(ratios)[["online"]], 0.67)
target("numbers: worst stream", max(ratios[, "online"]), 1.01)
target("events: geometric mean", column_means(events)[["online"]], 0.935)
target("events: worst stream", max(events[, "online"]), 1.005)
target("frankfurt_rain: 90% coverage", numbers["frankfurt_rain", "cover.online"], least = 85)
rain <- streams$numbers$frankfurt_rain
dry <- cbind(raw = ppredictive(0, rain$x), online = ppredictive(0, online(rain)), dry = rain$y == 0)
cat("\nFrankfurt's mean chance of a dry day\n")
print(round(colMeans(dry[rain$test, ]), 3L))
