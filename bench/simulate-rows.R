# Simulates dated, clustered and sampled rows: how often the test and the band reject right and
# wrong forecasts, and what "auto" costs.
# Usage: Rscript bench/simulate-rows.R [STUDY...]   (see the last lines for their names)
library(recalibrate)
source("bench/targets.R")

repeats <- as.integer(Sys.getenv("REPEATS", 500L))

alarms <- function(case) {
  curve <- do.call(calibration_curve, case)
  c(
    test = do.call(calibration_report, case)$p_value < 0.05,
    band = any(curve$observed < curve$lower | curve$observed > curve$upper)
  )
}

# `draw(fault)` gives the arguments of a diagnostic, for a right forecast if `fault` is 0. A fault
# is a shift in standard deviations, or in the logit.
error_rates <- function(label, draw, fault) {
  size <- rowMeans(replicate(repeats, alarms(draw(0))))
  power <- rowMeans(replicate(repeats %/% 5L, alarms(draw(fault))))
  for (what in names(size)) {
    note <- sprintf("power %.2f", power[[what]])
    target(paste0(label, ": ", what), size[[what]], 0.08, 0.03, note)
  }
}

# Standard normal errors of forecasts `steps` ahead of a random walk, for series that share half of
# their variance.
walk_errors <- function(dates, steps, series) {
  shocks <- matrix(stats::rnorm((dates + steps) * (series + 1L)), ncol = series + 1L)
  shocks <- (shocks[, -1L, drop = FALSE] + shocks[, 1L]) / sqrt(2 * steps)
  as.vector(diff(apply(shocks, 2L, cumsum), steps))
}

# `draw(errors, fault)` gives forecasts and outcomes.
through_time <- function(kind, fault, draw, count = 300L) {
  for (series in c(1L, 10L)) {
    for (steps in c(1L, 4L, 12L)) {
      issued <- rep(seq_len(count), series)
      dates <- list(issued = issued, known = issued + steps)
      label <- sprintf("%s, %d steps, %d series", kind, steps, series)
      error_rates(label, fault = fault, function(fault) {
        c(draw(walk_errors(count, steps, series), fault), dates)
      })
    }
  }
}

dated_numbers <- function() {
  through_time("numbers", 0.5, function(errors, fault) {
    list(pit_values(stats::pnorm(errors + fault)))
  })
}

dated_events <- function() {
  through_time("events", 0.7, function(errors, fault) {
    p <- stats::plogis(stats::rnorm(length(errors)))
    list(shifted(p, fault), stats::pnorm(errors) < p)
  })
}

rare <- function(n) stats::plogis(stats::rnorm(n, -3.5, 1.2))
shifted <- function(p, by) stats::plogis(stats::qlogis(p) + by)
happen <- function(p) stats::runif(length(p)) < p

# All events and a share of the other rows, with the weights that undo it.
case_control <- function(p, share) {
  y <- happen(p)
  kept <- y | stats::runif(length(p)) < share
  list(x = p[kept], y = y[kept], weights = ifelse(y, 1, 1 / share)[kept], weight_type = "sampling")
}

sampling <- function(n = 500L) {
  survey <- function() list(weights = stats::rlnorm(n), weight_type = "sampling")
  error_rates("numbers, survey weights", fault = 0.25, function(fault) {
    c(list(pit_values(stats::pnorm(stats::rnorm(n, fault)))), survey())
  })
  error_rates("numbers, large outcomes oversampled", fault = 0.25, function(fault) {
    z <- stats::rnorm(5L * n)
    chance <- ifelse(z > 1.28, 1, 0.1)
    kept <- happen(chance)
    pits <- pit_values(stats::pnorm(z[kept] + fault))
    list(pits, weights = 1 / chance[kept], weight_type = "sampling")
  })
  error_rates("events, survey weights", fault = 0.5, function(fault) {
    p <- stats::runif(n)
    c(list(shifted(p, fault), happen(p)), survey())
  })
  error_rates("events, case-control weights", fault = 0.5, function(fault) {
    case <- case_control(shifted(rare(20000L), -1.7), 1 / 99)
    replace(case, "x", list(shifted(case$x, fault)))
  })
}

# Outcomes in a cluster share half of their latent variance, and each is still calibrated.
clusters <- function() {
  for (shape in c("rare", "common")) {
    for (count in c(15L, 60L)) {
      for (size in if (shape == "rare") c(10L, 50L) else 10L) {
        cluster <- rep(seq_len(count), each = size)
        label <- sprintf("%s events, %d clusters of %d", shape, count, size)
        error_rates(label, fault = -1, function(fault) {
          p <- if (shape == "rare") rare(length(cluster)) else stats::runif(length(cluster))
          latent <- (stats::rnorm(count)[cluster] + stats::rnorm(length(p))) / sqrt(2)
          list(shifted(p, fault), stats::pnorm(latent) < p, cluster = cluster)
        })
      }
    }
  }
}

# The expected log loss of `q` where the true chances are `p`.
log_loss <- function(q, p) -mean(p * log(q) + (1 - p) * log1p(-q))

weights <- function(fits = repeats %/% 5L) {
  kinds <- list(survey = stats::rlnorm, decay = function(n) 0.01^(seq_len(n) / n))
  for (kind in names(kinds)) {
    for (n in c(200L, 2000L)) {
      costs <- replicate(fits, {
        p <- stats::runif(n)
        scaled <- kinds[[kind]](n) * 10^stats::runif(1L, -6, 6)
        new <- stats::ppoints(2000L)
        fit <- recalibrate(p, happen(p), weights = scaled)
        log_loss(predict(fit, new), new) - log_loss(new, new)
      })
      target(sprintf("n times the cost of %s weights, n = %d", kind, n), n * mean(costs), 1)
    }
  }
  # The model was trained on balanced rows, so Bayes' rule divides its odds by 99.
  for (population in c(1e4, 1e5)) {
    ratios <- replicate(fits, {
      case <- case_control(shifted(rare(population), -1.7), 1 / 99)
      case$x <- shifted(case$x, log(99))
      new <- stats::plogis(stats::qnorm(stats::ppoints(2000L), -5.2, 1.2))
      log_loss(predict(do.call(recalibrate, case), shifted(new, log(99))), new) / log_loss(new, new)
    })
    label <- sprintf("undersampled, %d rows: loss over Bayes' rule", population / 50)
    target(label, mean(ratios), 1.08)
  }
}

# 3% of the outcomes are 50 times as far off as the rest.
contaminated <- function(fits = 200L) {
  forecasts <- list(
    normal = function(m) predictive("norm", mean = m, sd = 2),
    t = function(m) predictive("t", df = 4, location = m, scale = 2),
    lognormal = function(m) predictive("lnorm", meanlog = log(m), sdlog = 0.05)
  )
  for (name in names(forecasts)) {
    misses <- replicate(fits, {
      m <- stats::runif(100L, 10, 100)
      y <- 1.2 * m + 3 * (stats::rnorm(100L) + 50 * (stats::runif(100L) < 0.03))
      new <- c(15, 55, 95)
      fit <- recalibrate(forecasts[[name]](m), y)
      max(abs(mean(predict(fit, forecasts[[name]](new))) - (1.2 * new + 4.5)))
    })
    # The raw forecast's is 23.5.
    target(paste(name, "forecasts: the repaired mean's largest miss"), max(misses), 30)
  }
}

run_studies(list(
  dated_numbers = dated_numbers, dated_events = dated_events,
  sampling = sampling, clusters = clusters, weights = weights,
  contaminated = contaminated
))
