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
    gaps <- tapply(abs(line$y - line$x), line[c("PANEL", "colour")], mean)
    expect_equal(dim(gaps), c(2L, 2L))
    before <- colnames(gaps) == line$colour[[1L]]
    expect_true(all(gaps[, !before] < gaps[, before]))
    expect_equal(levels(ggplot2::autoplot(fit, groups = "b")$data$panel), "b")
  }
})

test_that("every layer follows the user's facets, whatever the groups are called", {
  set.seed(1)
  p <- runif(200)
  y <- runif(200) < p
  site <- rep(c("a", "b"), 100)
  plot <- ggplot2::autoplot(calibration_curve(list(u = p, v = p^2), y, by = site, type = "count"))
  expect_identical(plot$data$site, plot$data$group)
  expect_true(all(c("predicted", "observed", "lower", "upper", "series") %in% names(plot$data)))
  built <- ggplot2::ggplot_build(plot + ggplot2::facet_grid(site ~ forecast))$data
  for (layer in built[-2L]) expect_identical(as.vector(table(layer$PANEL) > 0), rep(TRUE, 4L))
  expect_identical(as.vector(table(built[[3L]]$PANEL)), rep(10L, 4L))
  expect_length(unique(built[[3L]]$colour[built[[3L]]$PANEL == 1L]), 1L)

  by <- data.frame(x = site, series = rep(1:2, each = 100), panel = 1)
  curve <- calibration_curve(p, y, by = by, type = "count")
  plot <- ggplot2::autoplot(curve) + ggplot2::geom_point(ggplot2::aes(y = observed))
  expect_equal(ggplot2::layer_data(plot, 3L)$x, curve$predicted)
  expect_identical(nlevels(plot$data$panel), 4L)
})

test_that("any view of a fit is drawn, and a scan's panels have their own ticks", {
  set.seed(1)
  fit <- recalibrate(pit_values(runif(200)^2), method = "temperature")
  for (view in c("pit", "objective")) {
    expect_silent(drawn(print(ggplot2::autoplot(fit, which = view))))
  }
  map <- ggplot2::autoplot(fit, which = "map")$data
  expect_equal(map$to, as.double(predict(fit, pit_values(map$from))))
  covariates <- data.frame(age = runif(200, 20, 80), sex = c("f", "m"))
  scan <- calibration_scan(standard_normal(200L), rnorm(200), covariates)
  plot <- ggplot2::autoplot(scan[order(scan$covariate), ], c("age", "sex"))
  ticks <- lapply(ggplot2::ggplot_build(plot)$layout$panel_params, function(panel) {
    unlist(panel$x$get_labels()[!is.na(panel$x$get_breaks())])
  })
  expect_true("50" %in% ticks[[1L]])
  expect_identical(ticks[[2L]], c("f", "m"))
})
