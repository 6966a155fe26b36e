skip_if_not_installed("ggplot2", "3.4.0")

test_that("a curve's band and line are drawn, or their differences", {
  set.seed(1)
  curve <- calibration_curve(pit_values(rbeta(200, 2, 2)))
  layers <- expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(curve)))$data
  expect_equal(layers[[1L]]$ymax, curve$upper)
  expect_equal(layers[[3L]]$y, curve$observed)
  plot <- ggplot2::autoplot(curve, difference = TRUE)
  expect_equal(ggplot2::layer_data(plot, 3L)$y, curve$observed - curve$predicted)
  expect_error(ggplot2::autoplot(curve, colour = 1), "Unused", class = "recalibrate_error")
})

test_that("a fit shows before and after, in a panel a group", {
  set.seed(1)
  p <- runif(200)
  site <- rep(c("a", "b"), 100)
  fits <- list(
    recalibrate(pit_values(p^2), method = "temperature", by = site),
    recalibrate(p, runif(200) < p^2, "platt", by = site)
  )
  for (fit in fits) {
    line <- ggplot2::layer_data(ggplot2::autoplot(fit), 3L)
    gaps <- tapply(abs(line$y - line$x), line[c("PANEL", "group")], mean)
    expect_equal(dim(gaps), c(2L, 2L))
    expect_true(all(gaps[, 2L] < gaps[, 1L]))
    expect_equal(levels(ggplot2::autoplot(fit, groups = "b")$data$panel), "b")
  }
})
