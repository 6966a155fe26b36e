test_that("intervals and tidy tables hold the quantiles", {
  x <- stats::setNames(predictive("norm", mean = c(10, NA, 20), sd = 2), c("a", "b", "c"))
  expected <- outer(c(a = 10, b = NA, c = 20), c(`5 %` = -2, `95 %` = 2) * qnorm(0.95), `+`)
  expect_equal(confint(x, level = 0.9), expected)
  expect_equal(confint(x, "c", 0.9), expected["c", , drop = FALSE])
  expect_identical(colnames(confint(x[0L])), c("2.5 %", "97.5 %"))
  expect_refusal(confint(x, 0.9), "`level =`")
  expect_refusal(confint(x, level = 90), "divide by 100")
  expect_refusal(confint(x, level = c(0.5, 0.9)), "one number")
  skip_if_not_installed("generics")
  expect_equal(as.list(generics::tidy(x, c(0.05, 0.95))), list(
    row = rep(1:3, each = 2L), name = rep(names(x), each = 2L), level = rep(c(0.05, 0.95), 3L),
    quantile = as.vector(t(expected))
  ))
})

panel_of <- function(x, y = NULL, type = NULL, at = NULL) {
  forecast_panel(x, y, type, at, c(0.5, 0.9))
}

layers_of <- function(...) lapply(panel_of(...)$layers, `[[`, "data")

test_that("densities are curves, and counts and atoms are spikes", {
  rain <- layers_of(predictive("logis", location = 1, lower = 0), c(0, 2))
  expect_equal(as.list(rain$spikes[c("x", "y")]), list(x = 0, y = plogis(-1)))
  expect_equal(rain$curves$y, dlogis(rain$curves$x, 1))
  expect_identical(rain$seen$x, c(0, 2))
  counts <- panel_of(predictive("pois", lambda = c(NA, 3)))
  expect_equal(counts$layers$spikes$data$y, dpois(0:10, 3))
  expect_identical(counts$pens$label, "2: pois(3)")
  expect_identical(counts$y$title, "Probability")
  wide <- layers_of(predictive("pois", lambda = 1e4))
  expect_equal(wide$curves$y, dpois(wide$curves$x, 1e4))
})

test_that("a fan holds each row's intervals, in the order of `at`", {
  x <- predictive("norm", mean = c(1, 2, NA, 4))
  fan <- layers_of(x, c(5, NA, 6, 7), at = as.Date("2020-01-05") - 1:4)
  expect_identical(list(fan$points$y, fan$line$y), list(4, c(2, 1)))
  expect_equal(c(fan$`1.lone`$yend, fan$`1.band`$yend), c(4, 2, 1) + qnorm(0.95))
  expect_equal(fan$`2.band`$y, c(2, 1) + qnorm(0.25))
  expect_identical(fan$outcomes$y, c(7, 6, 5))
  expect_identical(panel_of(standard_normal(7L))$x$title, "Row")
})

test_that("survival curves are drawn as far as they are known", {
  x <- predictive_survival(rbind(c(0.9, 0.7), c(0.5, 0.1)), c(365, 730)) / 365
  curves <- layers_of(x)$curves
  expect_equal(range(curves$x), c(0, 2))
  expect_equal(curves$y, ppredictive(curves$x, x[curves$series], lower.tail = FALSE))
  expect_equal(tapply(curves$y, curves$series, min), c(0.7, 0.1), ignore_attr = TRUE)
  fan <- Filter(nrow, layers_of(x, type = "fan"))
  expect_identical(lapply(fan, `[[`, "x"), list(`2.lone` = 2L, points = 2L))
  expect_refusal(plot(x[1L], type = "fan"), "median")
  expect_plots(plot(rep(x, 200L), type = "density"))
  expect_identical(is.na(dpredictive(3, sqrt(x))), c(TRUE, TRUE))
  expect_identical(mean(exp(x)), c(NA_real_, NA_real_))
})

test_that("every form is drawn, both ways", {
  x <- c(assorted_forecasts(), predictive("point", location = 1), predictive("t", df = 0.5))
  y <- replace(seq_along(x), 3L, NA)
  expect_plots(plot(x, y, at = as.Date("2020-01-01") + seq_along(x), main = "Fan"))
  expect_plots(plot(x, y, type = "density", xlim = c(0, 9)))
  skip_if_not_installed("ggplot2")
  for (type in c("fan", "density")) {
    expect_no_warning(ggplot2::ggplot_build(ggplot2::autoplot(x, y, type = type)))
  }
  spikes <- ggplot2::layer_data(ggplot2::autoplot(x[3L]), 1L)
  expect_equal(spikes$y, dpois(spikes$x, 3))
  bands <- ggplot2::layer_data(ggplot2::autoplot(standard_normal(9L), levels = 0.9), 1L)
  expect_equal(bands$ymax, rep(qnorm(0.95), 9L))
})

test_that("a plot's bad arguments are named", {
  x <- standard_normal(3L)
  expect_refusal(plot(x[0L]), "no forecast")
  expect_refusal(plot(x, 1:2), "`y`")
  expect_refusal(plot(x, at = c(1, NA, 2)), "`at`")
  expect_refusal(plot(x, at = .Date(1.7e12 + 1:3)), "milliseconds read as days")
  expect_refusal(plot(x, at = 1:3, type = "density"), "fan")
  expect_refusal(plot(x, type = "l"), "`type`")
  expect_refusal(plot(x, type = "fan", levels = 95), "`levels`")
})

test_that("a spike does not flatten a density, nor an endless band the fan", {
  wide <- predictive("norm", mean = 2000, sd = 1000, lower = 0)
  layers <- layers_of(wide)
  expect_identical(layers$labels$label, "2.3%")
  expect_equal(layers$spikes$y, max(layers$curves$y))
  expect_plots(plot(wide))

  few <- quietly(recalibrate(standard_normal(8L), qnorm(ppoints(8L)), "conformal"))
  endless <- predict(few, standard_normal(10L))
  expect_identical(qpredictive(0.95, endless[1L]), Inf)
  expect_lt(max(abs(panel_of(endless)$y$limits)), 10)
})

test_that("dates may be text, and intervals are only for forecasts that exist", {
  days <- as.Date("2024-01-01") + 0:9
  expect_equal(layers_of(standard_normal(10L), at = format(days))$line$x, days)
  expect_refusal(confint(standard_normal(2L), "b"), "positions or names of the 2 forecasts")
  expect_refusal(confint(standard_normal(2L), 3), "positions or names")
})
