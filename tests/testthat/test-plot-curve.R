set.seed(1)
risks <- binary_sample(600, -1)
both <- list(raw = risks$p, right = risks$truth)
rare <- plogis(rnorm(20000, -6, 1.3))
rare_curve <- calibration_curve(rare, rbinom(20000, 1, rare), type = "count", bins = 200)

pen_of <- function(picture, field) unlist(lapply(picture$lines, `[[`, field))

test_that("each curve and its band are drawn as they are in the table", {
  for (type in curve_types) {
    curve <- calibration_curve(both, risks$y, type = type)
    picture <- drawn(plot(curve))
    expect_length(picture$lines, 2L)
    for (i in 1:2) {
      rows <- curve[curve$forecast == names(both)[[i]], ]
      expect_equal(picture$lines[[i]]$xy[c("x", "y")], list(x = rows$predicted, y = rows$observed))
      expect_equal(picture$bands[[i]]$y, c(rows$lower, rev(rows$upper)))
    }
    expect_identical(vapply(picture$bands, `[[`, "", "border"), pen_of(picture, "col"))
  }
  gaps <- drawn(plot(curve, difference = TRUE))$lines[[2L]]$xy$y
  expect_equal(gaps, rows$observed - rows$predicted)
})

test_that("the smooth curve is lowess(), inside its band, above a histogram of the risks", {
  curve <- calibration_curve(risks$p, risks$y, type = "smooth")
  expect_equal(curve$observed, clamp(lowess(risks$p, risks$y, iter = 0)$y, 0, 1), tolerance = 1e-3)
  expect_true(all(curve$lower <= curve$observed & curve$observed <= curve$upper))
  expect_gt(mean(curve$predicted > curve$upper | curve$predicted < curve$lower), 0.5)
  bars <- drawn(plot(curve))$bars[[1L]]
  expect_true(all(bars$top < 0))
  counts <- table(floor(risks$p * 50))
  expect_gt(cor(bars$top, as.vector(counts)), 0.99)
})

test_that("`col`, `lty` and `lwd` reach every curve of every view", {
  plots <- list(
    calibration_curve(both, risks$y), recalibrate(risks$p, risks$y, "platt"),
    recalibrate(pit_values(risks$p), method = "temperature")
  )
  for (x in plots) {
    picture <- drawn(plot(x, col = c("red", "green"), lty = c("dotted", "dashed"), lwd = 4))
    expect_setequal(pen_of(picture, "col"), c("red", "green"))
    expect_setequal(pen_of(picture, "lty"), c("dotted", "dashed"))
    expect_setequal(pen_of(picture, "lwd"), 4)
    expect_silent(drawn(plot(x, log = "xy")))
  }
  expect_refusal(drawn(plot(plots[[1L]], col = "reddish")), "`col`")
})

test_that("a fit's views show the fit", {
  fit <- recalibrate(risks$p, risks$y, "platt")
  lines <- drawn(plot(fit))$lines
  gaps <- vapply(lines[1:2], function(line) mean(abs(line$xy$y - line$xy$x)), 1)
  expect_lt(gaps[[2L]], gaps[[1L]] / 2)
  expect_equal(lines[[3L]]$xy$y, predict(fit, lines[[3L]]$xy$x))
})

test_that("panels name their variable and value, and keep that under `main`", {
  by <- data.frame(horizon = as.difftime(rep(1:2, 300), units = "days"))
  titles <- function(x, ...) unlist(lapply(drawn(plot(x, ...))$titles, `[[`, "main"))
  curve <- calibration_curve(risks$p, risks$y, by = by)
  expect_identical(titles(curve, main = "All"), c("horizon = 1 days", "horizon = 2 days", "All"))
  expect_identical(titles(curve[curve$horizon == 2, ], main = "All"), "All: horizon = 2 days")
  fit <- recalibrate(risks$p, risks$y, "platt", by = rep(3:4, 300))
  expect_match(titles(fit, main = "All", groups = "4"), "^All: group = 4: Calibration")
  expect_plots(plot(fit, main = "All"))
})

test_that("axes suit a rare outcome, on either scale", {
  picture <- drawn(plot(rare_curve))
  expect_lt(max(picture$limits[[1L]]$x), 2 * quantile(rare, 0.99))
  expect_lt(max(picture$limits[[1L]]$y), 0.15)
  expect_match(picture$titles[[1L]]$xlab, "0.5% lie further right", fixed = TRUE)
  expect_equal(picture$lines[[1L]]$xy$y, rare_curve$observed)
  logged <- expect_silent(drawn(plot(rare_curve, log = "xy")))
  expect_equal(min(logged$limits[[1L]]$x), quantile(rare, 0.01, names = FALSE), tolerance = 0.3)
  seen <- rare_curve$observed > 0
  expect_equal(logged$lines[[1L]]$xy$y[seen], rare_curve$observed[seen])
  expect_gt(min(logged$bands[[1L]]$y), 0)
  expect_refusal(plot(rare_curve, log = "xy", difference = TRUE), "negative")
})

test_that("a missing row of a curve is left out of its plot", {
  curve <- calibration_curve(1:40 / 41, rep(0:1, 20L))
  expect_identical(drawn(plot(curve[c(NA, seq_len(nrow(curve))), ])), drawn(plot(curve)))
})

test_that("ggplot2 draws what base graphics draw", {
  skip_if_not_installed("ggplot2", "3.4.0")
  curve <- calibration_curve(both, risks$y, type = "smooth", by = data.frame(site = rep(1:2, 300)))
  plot <- ggplot2::autoplot(curve, col = c("red", "green"), lty = 3, lwd = c(2, 4))
  layers <- expect_silent(ggplot2::ggplot_build(plot))$data
  rows <- curve[order(curve$site), ]
  expect_identical(levels(plot$data$panel), c("site = 1", "site = 2"))
  expect_equal(layers[[1L]]$ymin, rows$lower)
  expect_equal(layers[[3L]]$y, rows$observed)
  expect_identical(layers[[1L]]$fill, ifelse(rows$forecast == "raw", "red", "green"))
  expect_equal(unique(layers[[3L]][c("colour", "linetype", "linewidth")])$linewidth, c(0.7, 1.4))
  logged <- expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(rare_curve, log = "xy")))$data
  base <- drawn(plot(rare_curve, log = "xy"))
  expect_equal(10^logged[[3L]]$y, base$lines[[1L]]$xy$y)
  expect_equal(10^logged[[5L]]$ymax, base$bars[[1L]]$top)
})
