set.seed(1)
risks <- binary_sample(600, -1)
both <- list(raw = risks$p, right = risks$truth)
rare <- plogis(rnorm(20000, -6, 1.3))
rare_curve <- calibration_curve(rare, rbinom(20000, 1, rare), type = "count", bins = 200)

pen_of <- function(picture, field) unlist(lapply(picture$lines, `[[`, field))

test_that("each curve and its band are drawn as they are in the table", {
  for (type in setdiff(curve_types, "decision")) {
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
  expect_equal(lines[[4L]]$xy$y, predict(fit, lines[[4L]]$xy$x))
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
  # The axis starts at a bin's mean, within a bin of the first percentile.
  expect_lt(abs(mean(rare < min(logged$limits[[1L]]$x)) - 0.01), 0.005)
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
  expect_equal(10^logged[[4L]]$ymax, base$bars[[1L]]$top)
})

eight <- stats::setNames(lapply(1:8, function(i) plogis(qlogis(risks$p) * i / 8)), letters[1:8])

test_that("many forecasts with their own bands get a panel each, or lose the bands", {
  curve <- calibration_curve(eight, risks$y, type = "smooth")
  apart <- drawn(plot(curve))
  expect_identical(unlist(lapply(apart$titles, `[[`, "main")), names(eight))
  expect_length(unique(apart$limits), 1L)
  expect_equal(apart$bands[[8L]]$y, with(curve[curve$forecast == "h", ], c(lower, rev(upper))))
  together <- drawn(plot(curve, overlay = TRUE))
  expect_length(together$bands, 0L)
  expect_length(unique(pen_of(together, "col")), 8L)
  shared <- drawn(plot(calibration_curve(lapply(eight, pit_values))))
  expect_identical(lengths(shared[c("limits", "bands")]), c(limits = 1L, bands = 1L))
  expect_refusal(plot(curve, overlay = "yes"), "`overlay`")
})

test_that("a band is drawn only where it is known", {
  curve <- calibration_curve(risks$p, risks$y, type = "count")
  curve[4L, c("lower", "upper")] <- NA
  expect_identical(lengths(lapply(drawn(plot(curve))$bands, `[[`, "x")), c(6L, 12L))
  curve[c("lower", "upper")] <- NA_real_
  expect_length(drawn(plot(curve))$bands, 0L)
  skip_if_not_installed("ggplot2", "3.4.0")
  expect_silent(drawn(print(ggplot2::autoplot(curve))))
})

test_that("axes name the outcome and the horizon", {
  curve <- calibration_curve(risks$p, risks$y, type = "count")
  title <- function(...) drawn(plot(structure(curve, subject = list(...))))$titles[[1L]]
  expect_identical(title()$xlab, "Predicted probability")
  expect_identical(title(outcome = "died", event = "1")$xlab, "Predicted probability of died")
  expect_identical(title(horizon = 2)$xlab, "Predicted probability of the event by time 2")
  full <- title(outcome = "status", event = "dead", horizon = 5)
  expect_identical(full$xlab, "Predicted probability of status = dead by time 5")
  expect_identical(full$ylab, "Observed frequency by time 5")
})

test_that("grouped points are the tenths of risk, and cases stand above non-cases", {
  curve <- calibration_curve(risks$p, risks$y, type = "smooth")
  if (is.null(curve$events)) curve$events <- as.double(risks$y[order(risks$p)])
  picture <- drawn(plot(curve, grouped = 10, cases = TRUE))
  tenth <- ceiling(rank(risks$p) / 60)
  expect_equal(picture$points[[1L]]$xy$x, as.vector(tapply(risks$p, tenth, mean)))
  expect_equal(picture$points[[1L]]$xy$y, as.vector(tapply(risks$y, tenth, mean)))
  for (side in 1:2) {
    bars <- picture$bars[[side]]
    counts <- tabulate(1 + floor(risks$p[risks$y == 2 - side] * 50), 50L)
    heights <- (bars$top - bars$bottom) * c(1, -1)[[side]]
    expect_gt(cor(heights, counts[1 + round(50 * bars$left)]), 0.95)
  }
  expect_refusal(plot(calibration_curve(pit_values(risks$p)), cases = TRUE), "curve of risks")
  expect_refusal(plot(curve, grouped = 0), "`grouped`")
})

test_that("a timeline is not joined across a gap", {
  day <- as.Date("2020-01-01") + c(1:300, 1001:1300)
  curve <- calibration_curve(risks$p, risks$y, type = "time", issued = day, known = day + 1)
  if (is.null(curve$period)) curve$period <- 1L + (curve$issued > day[[300L]])
  picture <- drawn(plot(curve))
  for (x in list(lapply(picture$bands, `[[`, "x"), lapply(picture$lines, function(l) l$xy$x))) {
    expect_length(x, 2L)
    expect_true(all(x[[1L]] <= day[[300L]]) && all(x[[2L]] >= day[[301L]]))
  }
})
