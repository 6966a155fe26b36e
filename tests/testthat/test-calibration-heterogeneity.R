centres <- function(tau, k = 12L, size = 150L) {
  centre <- rep(seq_len(k), each = size)
  logit <- rnorm(k * size, -0.5)
  data.frame(
    centre, p = plogis(logit), y = runif(k * size) < plogis(logit + rnorm(k, 0, tau)[centre])
  )
}

test_that("the meta-analysis is metafor's", {
  skip_if_not_installed("metafor")
  set.seed(1)
  report <- calibration_report(y ~ p, centres(0.5), by = centre)
  result <- calibration_heterogeneity(report, level = 0.9)
  expect_named(result, c("measure", "estimate", "lower", "upper", "tau", "new_lower", "new_upper"))
  for (measure in c("citl", "slope", "oe_ratio")) {
    own <- confint(report, measure)
    logged <- measure == "oe_ratio"
    if (logged) own[c("estimate", "se")] <- list(log(own$estimate), own$se / own$estimate)
    peer <- metafor::rma(
      own$estimate, sei = own$se, test = "knha", level = 90, control = list(threshold = 1e-10)
    )
    new <- peer$b[[1L]] + c(-1, 1) * qt(0.95, 10) * sqrt(peer$tau2 + peer$se^2)
    back <- if (logged) exp else identity
    expect_equal(
      unlist(result[result$measure == measure, -1L], use.names = FALSE),
      c(back(c(peer$b, peer$ci.lb, peer$ci.ub)), sqrt(peer$tau2), back(new)), tolerance = 1e-5
    )
  }
})

test_that("a report with clusters says when they differ, and only then", {
  set.seed(2)
  said <- function(tau) printed(calibration_report(y ~ p, centres(tau), cluster = centre))
  expect_match(said(0.5), "not in every cluster.*may lie from -[01]\\.[0-9]+ to [01]")
  expect_no_match(said(0), "clusters differ")
})

test_that("forecasts stay apart, and a centre without events is left out aloud", {
  set.seed(3)
  rows <- centres(0.3, 5L)
  both <- calibration_heterogeneity(calibration_report(y ~ p + rev(p), rows, by = centre))
  alone <- calibration_heterogeneity(calibration_report(y ~ p, rows, by = centre))
  expect_equal(both$estimate[both$forecast == "p"], alone$estimate)
  rows$y[rows$centre == 1L] <- FALSE
  expect_caution(calibration_heterogeneity(calibration_report(y ~ p, rows, by = centre)), "`auc`")
  expect_refusal(calibration_heterogeneity(calibration_report(y ~ p, rows[-(1:150), ])), "3 groups")
})
