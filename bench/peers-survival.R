# Risks at a horizon against published figures and peers, and the cost of 1e5 rows.
# Usage: Rscript bench/peers-survival.R [published] [competing] [cost]

library(recalibrate)
library(survival)
library(prodlim)
source("bench/targets.R")
source("bench/measure.R")
source("tests/testthat/helper-survival.R")

peer_scores <- function(risk, rows, horizon, ..., null.model = FALSE) {
  scores <- riskRegression::Score(
    list(risk = risk), Hist(time, status) ~ 1, rows, times = horizon, null.model = null.model, ...
  )
  c(auc = scores$AUC$score$AUC, brier = scores$Brier$score$Brier, se = scores$Brier$score$se)
}

agree <- function(label, ours, theirs, tolerance) {
  target(label, abs(ours - theirs), tolerance, note = sprintf("%.8g against %.8g", ours, theirs))
}

compare_scores <- function(label, report, theirs) {
  agree(paste(label, "AUC, riskRegression"), report$auc, theirs[["auc"]], 1e-8)
  agree(paste(label, "Brier score, riskRegression"), report$brier, theirs[["brier"]], 1e-8)
  limits <- confint(report, "brier")
  agree(
    paste(label, "its standard error"), (limits$upper - limits$lower) / 3.92, theirs[["se"]], 1e-4
  )
}

# The figures are from the code that accompanies McLernon et al. (2023).
published <- function() {
  study <- breast_cancer_study()
  report <- calibration_report(study$curves, study$y, horizon = 5, censoring = ~1)
  agree("gbsg O/E, McLernon et al.", report$oe_ratio, 1.0173902, 5e-7)
  agree("gbsg slope, McLernon et al.", report$cox_slope, 1.0562040, 5e-7)
  compare_scores("gbsg", report, peer_scores(ppredictive(5, study$curves), study$test, 5))
}

competing <- function() {
  rows <- progression_study()
  report <- calibration_report(
    rows$risk, rows$y, horizon = 120, event = "progression", censoring = ~1
  )
  theirs <- summary(survfit(y ~ 1, rows), times = 120)$pstate[[2L]]
  agree("mgus2 observed risk, survfit()", report$observed / report$n, theirs, 1e-10)
  compare_scores("mgus2", report, peer_scores(rows$risk, rows[c("time", "status")], 120, cause = 1))
}

cost <- function() {
  rows <- data.frame(x = rnorm(1e5))
  time <- rexp(1e5, exp(rows$x))
  leaves <- rexp(1e5)
  rows[c("time", "status")] <- list(pmin(time, leaves), as.integer(time <= leaves))
  y <- Surv(rows$time, rows$status)
  risk <- pexp(0.7, exp(rows$x))
  ours <- best_seconds(function() calibration_report(risk, y, horizon = 0.7))
  for (null in c(TRUE, FALSE)) {
    theirs <- best_seconds(function() peer_scores(risk, rows, 0.7, null.model = null))
    target(
      paste("times as fast as Score(),", if (null) "by default" else "with no null model"),
      theirs / ours, least = 2, note = sprintf("%.2f s, %.2f s", ours, theirs)
    )
  }

  model <- coxph(Surv(time, status) ~ x, rows[1:20000, ])
  used <- sum(gc(reset = TRUE)[, 2L])
  curves <- as_predictive(model, rows)
  repaired <- predict(recalibrate(curves, y, "cox"), curves)
  peak <- sum(gc()[, 6L]) - used
  target(
    "MB in 1e5 Cox curves of 2e4 times", object.size(curves) / 1e6, 10, note = "16,000 as a matrix"
  )
  target(
    "MB in them once repaired", object.size(repaired) / 1e6, 10, note = sprintf("peak %.0f", peak)
  )
}

run_studies(mget(c("published", "competing", "cost")))
