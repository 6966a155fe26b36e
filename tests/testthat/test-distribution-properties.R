named_methods <- setdiff(
  names(Filter(function(method) !"covariates" %in% method$needs, kind_methods("distribution"))),
  c("auto", "none")
)
probe_levels <- c(0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)

is_smoothed <- function(x) has_kind(forecast_blocks(x)[[1L]], c("quantiles", "idr"))

repaired <- function(case, method, ..., rows = seq_along(case$y)) {
  quietly(predict(recalibrate(case$x[rows], case$y[rows], method, ...), case$x[1:6]))
}

test_that("every method gives a proper distribution on every form", {
  set.seed(1)
  forms <- example_forms()
  for (form in names(forms)) {
    case <- forms[[form]]
    for (method in c(named_methods, "auto")) {
      label <- paste(form, method)
      fit <- recalibrate(case$x, case$y, method)
      new <- predict(unserialize(serialize(fit, NULL)), c(case$x[1:6], NA))
      expect_identical(is.na(new), 1:7 == 7L, label = label)
      new <- new[1:6]
      expect_identical(new, predict(fit, case$x[1:6]), label = label)
      q <- quantile(new, c(0, probe_levels, 1))
      bounds <- quantile(case$x[1:6], 0:1)
      expect_true(all(q[, -1L] >= q[, -9L], q >= bounds[, 1L], q <= bounds[, 2L]), label = label)
      y <- as.vector(q[, 2:8])
      each <- rep(new, 7L)
      p <- rep(probe_levels, each = 6L)
      below <- ppredictive(y - 1e-7, each)
      expect_true(all(ppredictive(y, each) >= p - 1e-9, below <= p + 1e-9), label = label)
      if (case$counts) {
        expect_identical(y, round(y), label = label)
        masses <- dpredictive(0:40, new[1])
        expect_equal(sum(masses) + ppredictive(40, new[1], FALSE), 1, label = label)
      } else if (all(method != "conformal", !is_smoothed(new))) {
        # Off its atoms, the density is the slope of the distribution function.
        y <- y + 1.234e-3
        slopes <- (ppredictive(y + 1e-7, each) - ppredictive(y - 1e-7, each)) / 2e-7
        expect_equal(dpredictive(y, each), slopes, tolerance = 1e-4, label = label)
      }
    }
  }
})

test_that("weights equal repeats, and neither row order nor units matter", {
  set.seed(2)
  forms <- example_forms(60L)
  set.seed(2)
  scaled <- example_forms(60L, unit = 1e6)
  weights <- rpois(60L, 1.5)
  repeats <- sample(rep(1:60, weights))
  for (form in names(forms)) {
    case <- forms[[form]]
    unit <- if (case$counts) 1 else 1e6
    for (method in named_methods) {
      label <- paste(form, method)
      counted <- function(case) repaired(case, method, weights = weights, weight_type = "frequency")
      expected <- quantile(counted(case), probe_levels + 1e-4)
      actual <- quantile(repaired(case, method, rows = repeats), probe_levels + 1e-4)
      expect_equal(actual, expected, tolerance = 1e-6, label = label)
      actual <- quantile(counted(scaled[[form]]), probe_levels + 1e-4)
      expect_equal(actual / unit, expected, tolerance = 1e-6, label = label)
    }
  }
})

test_that("every diagnostic and plot works on every form", {
  set.seed(3)
  for (case in example_forms(60L)) {
    fit <- recalibrate(case$x, case$y, "spline")
    forecasts <- list(raw = case$x, spline = predict(fit, case$x))
    report <- calibration_report(forecasts, case$y)
    expect_true(all(is.finite(as.matrix(report[vapply(report, is.numeric, NA)]))))
    expect_lt(report$log_score[[2L]], report$log_score[[1L]])
    expect_equal(summary(fit)$errors$after, report$error[[2L]])
    expect_plots(plot(calibration_curve(forecasts, case$y)))
    expect_plots(plot(fit))
  }
})
