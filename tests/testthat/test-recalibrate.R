test_that("missing values are counted, or left out on request", {
  x <- predictive("norm", mean = c(NA, rep(0, 29)))
  y <- c(qnorm(ppoints(28)), NA, NA)
  expect_refusal(recalibrate(x, y, "affine"), "`x` has missing values in 1 row.*na.rm")
  expect_refusal(recalibrate(x[-1], y[-1], "affine"), "`y` has missing values in 2 rows")
  fit <- recalibrate(x, y, "affine", na.rm = TRUE)
  expect_identical(fit, recalibrate(x[2:28], y[2:28], "affine"))
  expect_identical(nobs(fit), 27)
  expect_refusal(recalibrate(x[1], 0, na.rm = TRUE), "no usable rows")
})

test_that("weights are checked, and small ones scaled to average 1", {
  y <- qnorm(ppoints(20))
  x <- standard_normal()
  expect_equal(nobs(recalibrate(x, y, "affine", weights = rep(0.05, 20))), 20)
  expect_equal(nobs(recalibrate(x, y, "affine", weights = rep(0:3, 5))), 30)
  expect_refusal(recalibrate(x, y, weights = -y), "`weights`")
  expect_refusal(recalibrate(x, y, weights = 1:3), "`weights`.*3")
  expect_refusal(recalibrate(x, y, weights = rep(Inf, 20)), "`weights`")
})

test_that("wrong calls say what to do", {
  x <- standard_normal(20L)
  y <- qnorm(ppoints(20))
  expect_refusal(recalibrate(x), "`y` is missing")
  expect_refusal(recalibrate(lm(y ~ 1), y), "needs a data frame")
  expect_refusal(recalibrate(x, y[-1]), "20 and `y` has 19")
  expect_refusal(recalibrate(x, y, "platt"), "`method` must be one of.*spline")
  expect_refusal(recalibrate(x, y, "spline", points = 3), "Unused argument: `points`")
  expect_refusal(recalibrate(x, y, event = "a"), "for classifiers")
  expect_refusal(recalibrate(pit_values(x, y), "affine"), "method =")
  expect_refusal(recalibrate(x, paste0(y, "%")), "`y` must be numeric.*%")
  fit <- recalibrate(x, y, "none")
  expect_identical(predict(fit, x), x)
  expect_refusal(predict(fit), "Give `newdata`")
  expect_refusal(predict(fit, y), "`newdata` must be a vector of forecasts")
  expect_refusal(predict(fit, x, by = y), "without groups")
  expect_refusal(plot(fit, which = "objective"), "`which`")
})

test_that("a named method fits each group alone", {
  set.seed(1)
  by <- data.frame(site = rep(c("a %s", "b"), 40), horizon = rep(c(1L, 100000L), each = 40))
  y <- rnorm(80, 1:2)
  fit <- recalibrate(standard_normal(), y, "affine", by = by)
  rows <- by$site == "b" & by$horizon == 1
  alone <- recalibrate(standard_normal(), y[rows], "affine")
  expect_identical(coef(fit)["b, 1", ], coef(alone))
  new <- data.frame(horizon = c(1e5, 1, NA), site = factor(c("a %s", "b", "b")))
  predicted <- predict(fit, standard_normal(3L), by = new)
  expect_identical(predicted[2], predict(alone, standard_normal()))
  expect_identical(is.na(predicted), c(FALSE, FALSE, TRUE))
  expect_length(predict(fit, standard_normal(0L), by = new[0L, ]), 0L)
  expect_refusal(predict(fit, standard_normal()), "`by` is missing")
  expect_refusal(
    predict(fit, standard_normal(), by = list(site = "c", horizon = 1)), "never saw: \"c, 1\""
  )
  expect_refusal(predict(fit, standard_normal(), by = "b"), "`site`, `horizon`")
  expect_output(print(fit), "4 groups.*a %s, 1 +20 rows  shift")
  expect_plots(plot(fit))
  expect_plots(plot(fit, which = c("map", "pit"), groups = "b, 1"))
})

test_that("a group that is too small is named", {
  by <- rep(c("big", "small"), c(20, 2))
  expect_refusal(recalibrate(standard_normal(), sin(1:22), "spline", by = by), "group \"small\"")
  expect_caution(recalibrate(standard_normal(), sin(1:22), "isotonic", by = by), "group \"small\"")
})

test_that("a fit is plain data that survives text, and damage is caught", {
  set.seed(2)
  fit <- recalibrate(standard_normal(), rt(200, 3), "spline")
  expect_true(all(rapply(unclass(fit), is.atomic, how = "unlist")))
  as_text <- unserialize(serialize(fit, NULL, ascii = TRUE))
  expect_equal(
    quantile(predict(as_text, standard_normal())), quantile(predict(fit, standard_normal()))
  )
  expect_refusal(print(replace(fit, "format", storage_format + 1L)), "newer version")
  fit$models[[1L]]$map$knots[[2L]] <- 99
  expect_refusal(predict(fit, standard_normal()), "damaged")
})

test_that("each view of a fit draws, and leaves par() as it was", {
  set.seed(3)
  u <- pit_values(runif(300)^2)
  for (objective in c("calibration", "likelihood", "paper")) {
    fit <- recalibrate(u, method = "temperature", objective = objective)
    expect_plots(plot(fit, main = "%s"))
  }
  expect_plots(plot(fit, which = "calibration", difference = TRUE))
  expect_output(print(fit), "temperature.*Objective: \"paper\"")
})

test_that("cross-validation splits each row's weight, and tests all of it once", {
  data <- list(x = 1:6, weights = c(1, 1, 7, 10, 0.5, 2.5))
  parts <- cross_validate(data, 5L, function(train, test) {
    expect_equal(total_weight(train) + total_weight(test), 22)
    replace(numeric(6L), test$row, test$weights)
  })
  expect_equal(Reduce(`+`, parts), data$weights)
  expect_gt(sum(vapply(parts, `[[`, 1, 4L) > 0), 1L)
})

test_that("a group that the fit never saw can get the pooled fit", {
  set.seed(4)
  sample <- binary_sample(200)
  by <- rep(c("a", "b"), 100)
  for (method in c("platt", "auto")) {
    fit <- recalibrate(sample$p, sample$y, method, by = by)
    p <- predict(fit, c(0.3, 0.3, 0.3), by = c("new", "a", NA), unseen = "pooled")
    expect_equal(
      p, c(predict(recalibrate(sample$p, sample$y, method), 0.3), predict(fit, 0.3, by = "a"), NA)
    )
    expect_refusal(predict(fit, 0.3, by = "new"), "unseen = \"pooled\"")
  }
})

test_that("a model that this version does not know is refused", {
  model <- list(members = list(future = list()), weights = 1)
  expect_refusal(apply_blend(model, standard_normal()), "\"future\", which this version lacks")
  expect_refusal(apply_binary_blend(model, 0), "\"future\"")
})

test_that("no field is found by a part of its name", {
  set.seed(5)
  options(warnPartialMatchDollar = TRUE)
  on.exit(options(warnPartialMatchDollar = FALSE))
  cases <- c(
    example_forms(60L)[c("normal", "rain", "count_draws")],
    lapply(
      list(binary_sample(60), multiclass_sample(60)), function(case) list(x = case$p, y = case$y)
    )
  )
  about <- list(by = rep(1:2, 30), weights = runif(60), issued = 1:60, known = 2:61)
  use <- function(case, method) {
    fit <- do.call(recalibrate, c(list(case$x, case$y, method), about))
    capture.output(summary(fit))
    both <- list(raw = case$x, new = predict(fit, case$x, by = about$by))
    if (method == "auto") capture.output(do.call(calibration_report, c(list(both, case$y), about)))
  }
  for (case in cases) {
    for (method in c("auto", "temperature", "spline")) {
      expect_identical(
        grep("partial", capture_warnings(use(case, method)), value = TRUE), character()
      )
    }
  }
})
