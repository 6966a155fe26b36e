# What needs a current tidymodels, which is too large to suggest. `make portable` runs it.
suppressPackageStartupMessages({
  library(tidymodels)
  library(tailor)
  library(recalibrate)
})

set.seed(1)
cells <- initial_split(two_class_dat, 0.6)
old <- training(cells)
new <- testing(cells)
tree <- decision_tree("classification", tree_depth = 20, min_n = 2, cost_complexity = 0)
calibrating <- tailor() |> adjust_recalibrate()
log_loss <- metric_set(mn_log_loss)

test_that("fits and workflows equal the vector call, also in a new session", {
  steps <- recipe(Class ~ ., old) |> step_log(A, offset = 1)
  models <- list(fit(logistic_reg(), Class ~ ., old), fit(workflow(steps, logistic_reg()), old))
  for (model in models) {
    chances <- predict(model, new, type = "prob")
    fitted <- recalibrate(model, new, "platt")
    expected <- predict(recalibrate(chances, new$Class, "platt"), chances)
    expect_equal(predict(fitted, new_data = new, type = "prob"), expected)
    expect_error(recalibrate(model, old), "out_of_fold", class = "recalibrate_error")
    file <- tempfile()
    saveRDS(list(fit = fitted, rows = new), file)
    code <- paste(
      "library(recalibrate); x <- readRDS(commandArgs(TRUE));",
      "cat(predict(x$fit, x$rows, type = 'prob')[[1]][[1]])"
    )
    shown <- system2(
      file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code), file), stdout = TRUE
    )
    expect_equal(as.double(shown), expected[[1L]][[1L]], tolerance = 1e-6)
  }
})

test_that("resampled predictions go in, with each row a cluster, and mixed models are refused", {
  folds <- vfold_cv(old, 3L, repeats = 2L)
  results <- fit_resamples(
    logistic_reg(), Class ~ ., folds, control = control_resamples(save_pred = TRUE)
  )
  rows <- collect_predictions(results)
  expected <- calibration_report(
    rows$.pred_Class1, rows$Class, event = "Class1", cluster = rows$.row
  )
  expect_equal(c(calibration_report(results)), c(expected))
  expect_equal(c(calibration_report(rows)), c(expected))
  tuned <- tune_grid(
    decision_tree("classification", tree_depth = tune()), Class ~ ., folds, grid = 2L,
    control = control_grid(save_pred = TRUE)
  )
  expect_error(recalibrate(tuned), "mix 2 models", class = "recalibrate_error")
})

test_that("the tailor step mends classes in fit_resamples(), tune_grid() and last_fit()", {
  folds <- vfold_cv(old, 3L)
  loss <- function(results) {
    min(collect_metrics(results)[[if (inherits(results, "last_fit")) ".estimate" else "mean"]])
  }
  raw <- workflow(Class ~ ., tree)
  mended <- workflow(Class ~ ., tree, calibrating)
  expect_lt(loss(fit_resamples(mended, folds, metrics = log_loss)), 0.7)
  expect_gt(loss(fit_resamples(raw, folds, metrics = log_loss)), 2)
  expect_lt(loss(last_fit(mended, cells, metrics = log_loss)), 0.7)
  tunable <- workflow(Class ~ ., decision_tree("classification", min_n = tune()), calibrating)
  expect_lt(loss(tune_grid(tunable, folds, grid = 2L, metrics = log_loss)), 0.7)
})

test_that("the tailor step mends numbers", {
  rows <- tibble(x = runif(900L, -3, 3), y = tanh(2 * x) + rnorm(900L, 0, 0.1))
  error <- function(...) {
    collect_metrics(
      fit_resamples(
        workflow(y ~ x, linear_reg(), ...), vfold_cv(rows, 3L), metrics = metric_set(rmse)
      )
    )$mean
  }
  expect_lt(error(calibrating), 0.4 * error())
})

test_that("workflows and quantile_pred become forecasts, and come back as tidymodels' columns", {
  rows <- split(mtcars, 1:2)
  flow <- fit(workflow(recipe(mpg ~ wt, rows[[1L]]) |> step_log(wt), linear_reg()), rows[[1L]])
  peer <- predict(flow, rows[[2L]], type = "pred_int", level = 0.9)
  expect_equal(
    unname(confint(as_predictive(flow, rows[[2L]]), level = 0.9)), unname(as.matrix(peer))
  )
  fitted <- recalibrate(flow, rows[[2L]], "none")
  expect_equal(
    predict(fitted, rows[[2L]], type = "pred_int", level = 0.9), peer, ignore_attr = TRUE
  )
  quantiles <- predict(fitted, rows[[2L]], type = "quantile", quantile_levels = c(0.05, 0.95))
  expect_s3_class(quantiles$.pred_quantile, "quantile_pred")
  expect_equal(qpredictive(0.95, as_predictive(quantiles)), peer$.pred_upper, ignore_attr = TRUE)
})

test_that("lme4 2's structured terms give the forecast of the plain ones", {
  skip_if_not_installed("lme4", "2.0")
  rows <- lme4::sleepstudy
  new <- data.frame(Days = 9, Subject = c("308", "new"))
  structured <- lme4::lmer(Reaction ~ Days + diag(Days | Subject), rows)
  plain <- lme4::lmer(Reaction ~ Days + (Days || Subject), rows)
  expect_equal(
    quantile(as_predictive(structured, new)), quantile(as_predictive(plain, new)), tolerance = 1e-3
  )
})
