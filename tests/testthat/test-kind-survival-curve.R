skip_if_not_installed("survival")

test_that("the band holds right curves when early events weigh most, or come in clusters", {
  skip_on_cran()
  set.seed(1)
  leaves <- function(errors, keep = function(time) time * 0 + 1, cluster = NULL) {
    m <- rnorm(length(errors))
    time <- exp(m + errors)
    chance <- keep(time)
    at <- which(runif(length(m)) < chance)
    # By chance, a few samples look as if their order mattered.
    curve <- suppressWarnings(calibration_curve(
      predictive("lnorm", meanlog = m[at]), survival::Surv(pmin(time, 2), time <= 2)[at],
      weights = if (is.null(cluster)) 1 / chance[at], cluster = cluster
    ))
    any(curve$observed < curve$lower | curve$observed > curve$upper)
  }
  sampled <- replicate(100L, leaves(rnorm(3000L), function(time) 0.05 + 0.45 * time / (time + 3)))
  id <- rep(1:12, 50L)
  clustered <- replicate(100L, leaves(rnorm(12L, 0, 0.6)[id] + rnorm(600L, 0, 0.8), cluster = id))
  expect_lte(mean(sampled), 0.09)
  expect_lte(mean(clustered), 0.09)
})
