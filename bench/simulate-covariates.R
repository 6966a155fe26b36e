# Coverage and cost of repairs with covariates, and the scan's error rates, on simulated rows.
#
#   Rscript bench/simulate-covariates.R [PATTERN]

library(recalibrate)
source("bench/measure.R")

normal <- function(n) predictive("norm", mean = numeric(n), sd = 1)

people <- function(n) {
  data.frame(
    age = runif(n, 18, 94), income = rlnorm(n), visits = rpois(n, 2), sex = runif(n) < 0.5,
    region = sample(letters[1:8], n, TRUE)
  )
}

report <- function(label, values, met) {
  cat(sprintf("%-7s %-58s %s\n", verdict(met), label, paste(round(values, 2L), collapse = " ")))
}

# Exact coverage of 90% intervals in each fifth of age, when the noise grows with it.
fifths <- function(runs = 10L, n = 2000L) {
  coverage <- replicate(runs, {
    noise <- function(rows) (rows$age - 10) / 45
    past <- people(n)
    new <- people(5000L)
    y <- rnorm(n, sd = noise(past))
    by_fifth <- function(forecasts) {
      q <- quantile(forecasts, c(0.05, 0.95)) / noise(new)
      100 * tapply(pnorm(q[, 2L]) - pnorm(q[, 1L]), cut(new$age, 5L), mean)
    }
    cbind(
      by_fifth(predict(recalibrate(normal(n), y), normal(5000L))),
      by_fifth(
        predict(recalibrate(normal(n), y, covariates = past), normal(5000L), covariates = new)
      )
    )
  })
  cat("Coverage by fifths without covariates:", round(rowMeans(coverage[, 1L, ])), "\n")
  own <- coverage[, 2L, ]
  report("Mean coverage by fifths, % (87 to 93)", rowMeans(own), all(abs(rowMeans(own) - 90) <= 3))
  report(paste("Least and most in", runs, "runs"), range(own), all(abs(own - 90) <= 3))
}

# Exact expected scores on new rows, so that only the fits are random.
noise_cost <- function(runs = 20L, n = 500L) {
  levels <- (1:50 - 0.5) / 50
  pinball <- function(forecasts) {
    q <- quantile(forecasts, levels)
    mean(dnorm(q) + q * (pnorm(q) - rep(levels, each = nrow(q))))
  }
  costs <- replicate(runs, {
    past <- people(n)
    new <- people(n)
    fit <- recalibrate(normal(n), rnorm(n), covariates = past)
    p <- plogis(rnorm(n, -1, 1.5))
    log_loss <- function(q) -mean(p * log(q) + (1 - p) * log1p(-q))
    binary <- function(y) {
      repaired <- predict(recalibrate(p, y, covariates = past), p, covariates = new)
      log_loss(repaired) / log_loss(predict(recalibrate(p, y), p))
    }
    c(
      pinball(predict(fit, normal(n), covariates = new)) / pinball(normal(1L)), binary(runif(n) < p)
    )
  })
  costs <- 100 * (rowMeans(costs) - 1)
  report("Noise covariates: CRPS over the right forecast, % (0.2)", costs[[1L]], costs[[1L]] <= 0.2)
  report("Noise covariates: log loss over \"auto\" alone, % (0.2)", costs[[2L]], costs[[2L]] <= 0.2)
}

# Each outcome takes the rows and a `fault`, and gives predictions that depend on age, and outcomes.
events <- function(middle) {
  function(rows, fault) {
    logit <- middle + (rows$age - 56) / 40 + rnorm(nrow(rows), sd = 0.7)
    list(plogis(logit), runif(nrow(rows)) < plogis(logit + 2 * fault))
  }
}
outcomes <- list(
  numbers = function(rows, fault) list(normal(nrow(rows)), rnorm(nrow(rows), fault)),
  counts = function(rows, fault) {
    lambda <- exp((rows$age - 70) / 25)
    list(predictive("pois", lambda = lambda), rpois(nrow(rows), lambda * exp(fault)))
  },
  common = events(-0.5), rare = events(-4)
)

# Each design gives the scan's arguments, and may change the rows and add an `error` that they
# share.
clustered <- function(count) {
  function(rows) {
    cluster <- sample(count, nrow(rows), TRUE, prob = rgamma(count, 2))
    rows[c("income", "region")] <- people(count)[cluster, c("income", "region")]
    list(rows = rows, error = rnorm(count, sd = 0.5)[cluster], about = list(cluster = cluster))
  }
}
designs <- list(
  independent = function(rows) list(),
  everywhere = function(rows) list(error = 0.4),
  weighted = function(rows) list(about = list(weights = rlnorm(nrow(rows), sdlog = 0.8))),
  clusters_20 = clustered(20L), clusters_100 = clustered(100L),
  dated = function(rows) {
    day <- seq_len(nrow(rows))
    overlap <- function() stats::filter(rnorm(length(day)), rep(1, 5L), circular = TRUE) / sqrt(5)
    rows$income <- day
    rows$visits <- as.vector(overlap())
    list(rows = rows, error = as.vector(overlap()) / 2, about = list(issued = day, known = day + 5))
  }
)

run_scan <- function(outcome, design, n, fault = function(rows) 0) {
  rows <- people(n)
  drawn <- designs[[design]](rows)
  if (!is.null(drawn$rows)) rows <- drawn$rows
  error <- fault(rows) + if (is.null(drawn$error)) 0 else drawn$error
  do.call(calibration_scan, c(outcomes[[outcome]](rows, error), list(rows), drawn$about))
}

false_alarms <- function(outcome, design, runs, n = 500L) {
  function() {
    # A scan is refused where the dates are worth too few independent ones.
    p <- stats::na.omit(replicate(runs, {
      tryCatch(run_scan(outcome, design, n)$p_value[[1L]], recalibrate_error = function(error) NA)
    }))
    rate <- 100 * mean(p <= 0.05)
    label <- sprintf("False alarms, %% (7): %s, %s, %d scans", outcome, design, length(p))
    report(label, rate, isTRUE(rate <= 7))
  }
}

true_alarms <- function(outcome, design, runs = 200L, n = 500L) {
  faults <- list(
    age = function(rows) 0.5 * (rows$age > 79), region = function(rows) 0.6 * (rows$region == "c")
  )
  function() {
    results <- vapply(rep_len(names(faults), runs), function(name) {
      scan <- run_scan(outcome, design, n, faults[[name]])
      if (scan$p_value[[1L]] <= 0.05) scan$covariate[[1L]] == name else NA
    }, NA)
    right <- 100 * mean(results, na.rm = TRUE)
    label <- sprintf("Power and right covariate, %% (90): %s, %s, n = %d", outcome, design, n)
    report(label, c(100 * mean(!is.na(results)), right), right >= 90)
  }
}

crossed <- function(kind, job, outcomes, designs, ...) {
  grid <- expand.grid(outcome = outcomes, design = designs, stringsAsFactors = FALSE)
  jobs <- Map(job, grid$outcome, grid$design, MoreArgs = list(...))
  stats::setNames(jobs, paste(kind, grid$outcome, grid$design))
}

cases <- c(
  list(fifths = fifths, noise = noise_cost),
  crossed("false", false_alarms, names(outcomes), "independent", runs = 500L),
  crossed("false", false_alarms, c("numbers", "rare"), names(designs)[-1L], runs = 500L),
  crossed("true", true_alarms, c("numbers", "common", "rare"), "independent"),
  crossed("true", true_alarms, "numbers", "clusters_100"),
  crossed("true large", true_alarms, "rare", "independent", n = 4000L),
  crossed("true large", true_alarms, "numbers", "clusters_100", n = 2000L)
)
for (name in names(chosen_cases(cases))) {
  set.seed(match(name, names(cases)))
  cases[[name]]()
}
