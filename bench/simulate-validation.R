# How often the intervals of a validation study hold the truth: with imputed predictors, under
# delayed entry, and for a new centre. Also the cost of imputations, and the bootstrap beside rms's.
# Usage: Rscript bench/simulate-validation.R [imputed] [entry] [centres] [cost] [bootstrap]
library(recalibrate)
source("bench/measure.R")
source("bench/targets.R")

show_coverage <- function(label, truth, draw, repeats) {
  held <- replicate(repeats, {
    report <- draw()
    limits <- confint(report, names(truth))
    c(limits$lower <= truth & truth <= limits$upper, report$p_value >= 0.05)
  })
  target(paste0(label, ": ", toString(names(truth))), rowMeans(held)[seq_along(truth)], 0.97, 0.93)
  target(paste0(label, ": the test rejects"), 1 - mean(held[length(truth) + 1L, ]), 0.07)
}

patients <- function(n) {
  rows <- data.frame(a = rnorm(n), b = rnorm(n))
  cbind(rows, y = rbinom(n, 1L, plogis(rows$a + rows$b - 1)))
}

# Half of `b` is missing, and is imputed by a Bayesian linear regression on `a` and the outcome.
completed <- function(rows, sets) {
  gone <- runif(nrow(rows)) < plogis(rows$a / 2)
  x <- cbind(1, rows$a, rows$y)
  do.call(rbind, lapply(seq_len(sets), function(set) {
    rows$b[gone] <- mice::mice.impute.norm(rows$b, !gone, x[, -1L])
    cbind(rows, set, p = plogis(rows$a + rows$b - 1))
  }))
}

imputed <- function(repeats = 400L) {
  whole <- calibration_report(y ~ plogis(a + b - 1), patients(2e6))
  truth <- c(oe_ratio = 1, citl = 0, slope = 1, auc = whole$auc, brier = whole$brier)
  show_coverage("imputed", truth, function() {
    calibration_report(y ~ p, completed(patients(600L), 10L), imputation = "set")
  }, repeats)
}

entry <- function(repeats = 500L) {
  cohort <- function(n) {
    scale <- 70 * exp(rnorm(n, sd = 0.15))
    rows <- data.frame(scale, age = rweibull(n, 5, scale), entry = runif(n, 40, 60))
    rows$exit <- pmin(rows$age, rows$entry + runif(n, 5, 45))
    rows <- rows[rows$age > rows$entry, ]
    rows$x <- predictive("weibull", shape = 5, scale = rows$scale)
    rows
  }
  judge <- function(n, ...) {
    calibration_report(survival::Surv(entry, exit, exit == age) ~ x, cohort(n), ...)
  }
  truth <- c(oe_ratio = 1, slope = 1, shape = 1, concordance = judge(1e5)$concordance)
  show_coverage("entry, curves", truth, function() judge(800L), repeats)
  show_coverage(
    "entry, horizon", c(oe_ratio = 1, citl = 0, slope = 1), function() judge(800L, horizon = 65),
    repeats
  )
}

centres <- function(repeats = 200L, count = 20L) {
  for (tau in c(0.2, 0.4)) {
    held <- replicate(repeats, {
      centre <- rep(seq_len(count), round(runif(count, 100, 400)))
      logit <- rnorm(length(centre), -1)
      y <- runif(length(centre)) < plogis(logit + rnorm(count, 0, tau)[centre])
      pooled <- calibration_heterogeneity(calibration_report(plogis(logit), y, by = centre))
      diff(pnorm(unlist(pooled[pooled$measure == "citl", c("new_lower", "new_upper")]), 0, tau))
    })
    target(paste("a new centre's intercept, tau =", tau), mean(held), least = 0.92)
  }
}

cost <- function() {
  rows <- completed(patients(5000L), 20L)
  one <- rows[rows$set == 1L, ]
  ratio <- best_seconds(function() calibration_report(y ~ p, rows, imputation = "set")) /
    best_seconds(function() calibration_report(y ~ p, one))
  target("20 imputations, in single reports", ratio, 25)
}

bootstrap <- function(times = 500L) {
  formula <- low ~ age + lwt + race + smoke + ptl + ht + ui + ftv
  rows <- MASS::birthwt
  rows$race <- factor(rows$race)
  fn <- function(train, test) predict(glm(formula, binomial, train), test, "response")
  ours <- calibration_bootstrap(rows, fn, "low", times = times)
  theirs <- rms::validate(
    rms::lrm(formula, rows, x = TRUE, y = TRUE), B = times
  )[, "index.corrected"]
  theirs <- c(auc = (theirs[["Dxy"]] + 1) / 2, slope = theirs[["Slope"]], brier = theirs[["B"]])
  print(rbind(ours = ours$corrected[match(names(theirs), ours$measure)], theirs), digits = 3L)
}

run_studies(mget(c("imputed", "entry", "centres", "cost", "bootstrap")))
