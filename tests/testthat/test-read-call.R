# Each way in equals the vector call.
cohort <- local({
  set.seed(1)
  rows <- data.frame(x = rnorm(600L), age = runif(600L, 20, 80), site = rep(c("a", "b", "c"), 200L))
  rows$p <- plogis(2 * rows$x)
  rows$y <- rbinom(600L, 1L, plogis(rows$x))
  rows$size <- rnorm(600L, 3 * rows$x)
  rows$grade <- cut(
    rows$x + rlogis(600L), c(-Inf, -1, 1, Inf), c("low", "mid", "top"), ordered_result = TRUE
  )
  rows
})
old <- cohort[1:300, ]
new <- cohort[301:600, ]

test_that("a formula finds its columns, whichever argument holds the rows", {
  expected <- predict(recalibrate(new$p, new$y, by = new$site), old$p, by = old$site)
  fits <- list(
    recalibrate(y ~ p, new, by = site), recalibrate(y ~ p, data = new, by = "site"),
    new |> recalibrate(y ~ p, by = ~site)
  )
  for (fit in fits) expect_equal(predict(fit, old[c("site", "p")]), expected)
  report <- calibration_report(y ~ p, new, by = site, weights = age)
  vector <- calibration_report(new$p, new$y, by = new$site, weights = new$age)
  expect_equal(c(report)[names(vector)], c(vector))
  expect_identical(report$site, report$group)
  expect_equal(calibration_error(y ~ p, new), calibration_error(new$p, new$y))
  expect_equal(proper_score(y ~ 1 - p, new, "log"), proper_score(1 - new$p, new$y, "log"))
  expect_equal(
    c(calibration_scan(y ~ p, new, ~ age + site)),
    c(calibration_scan(new$p, new$y, new[c("age", "site")]))
  )
  expect_equal(
    recalibrate_online(y ~ p, new, issued = age, known = age + 1),
    recalibrate_online(new$p, new$y, new$age, new$age + 1)
  )
})

test_that("plain numbers are points, and a fit asks only for the covariates that it uses", {
  fit <- recalibrate(size ~ x, new, covariates = ~ age + site)
  vector <- recalibrate(points_at(new$x), new$size)
  expect_equal(
    quantile(predict(fit, old["x"]), 0.9), quantile(predict(vector, points_at(old$x)), 0.9)
  )
  expect_named(predict(fit, old, type = "pred_int"), c(".pred_lower", ".pred_upper"))
})

test_that("tibbles, data.tables and grouped data go in", {
  for (package in c("dplyr", "data.table", "generics", "ggplot2")) skip_if_not_installed(package)
  expected <- calibration_report(y ~ p, new, by = site)
  expect_equal(calibration_report(y ~ p, data.table::as.data.table(new), by = site), expected)
  expect_equal(calibration_report(dplyr::group_by(new, site), y ~ p), expected)
  fit <- recalibrate(y ~ p, dplyr::group_by(new, site))
  expect_equal(generics::augment(fit, old)$.calibrated, predict(fit, old))
  expect_gt(nrow(generics::tidy(fit)), 2L)
  expect_named(
    generics::glance(expected),
    c("site", "n", "oe_ratio", "slope", "auc", "log_score", "p_value", "fault")
  )
  picture <- ggplot2::autoplot(calibration_curve(y ~ p, new, by = site))
  expect_setequal(picture$data$site, c("a", "b", "c"))
})

test_that("wrong columns are named, and odd names stay text", {
  expect_refusal(recalibrate(y ~ q, new), "no column `q`")
  expect_refusal(recalibrate(y ~ p, new, by = centre), "no column `centre`")
  expect_refusal(recalibrate(y ~ site, new), "`site` must hold the predictions as numbers")
  expect_refusal(predict(recalibrate(y ~ p, new), old["x"]), "no column `p`")
  odd <- stats::setNames(new[c("y", "p", "site")], c("y", "stop('run')", "a + b"))
  fit <- recalibrate(y ~ `stop('run')`, odd, "platt", by = "a + b")
  expect_equal(predict(fit, odd), predict(recalibrate(y ~ p, new, "platt", by = site), new))
})

expect_way_in <- function(model, predictions, y, ...) {
  fit <- unserialize(serialize(recalibrate(model, new), NULL))
  expect_equal(
    predict(fit, new[1:3, ]), slice(predict(recalibrate(predictions, y, ...), predictions), 1:3),
    ignore_attr = TRUE
  )
  expect_equal(calibration_report(model, new)$brier, calibration_report(predictions, y, ...)$brier)
}

test_that("classifiers go in as models, but not with their own training rows", {
  for (package in c("MASS", "mgcv", "nnet", "ranger")) skip_if_not_installed(package)
  logistic <- glm(y ~ x + age, binomial, old)
  expect_way_in(logistic, predict(logistic, new, "response"), new$y)
  smooth <- mgcv::gam(y ~ s(x), binomial, old)
  expect_way_in(smooth, c(predict(smooth, new, "response")), new$y)
  for (model in list(nnet::multinom(grade ~ x, old, trace = FALSE), MASS::polr(grade ~ x, old))) {
    expect_way_in(model, predict(model, new, "probs"), new$grade)
    expect_refusal(recalibrate(model, old), "out_of_fold")
  }
  forest <- ranger::ranger(
    grade ~ x + age, old, num.trees = 50L, probability = TRUE, num.threads = 1L
  )
  expect_way_in(forest, predict(forest, new, num.threads = 1L)$predictions, new$grade)
  expect_refusal(recalibrate(logistic, old), "out_of_fold")
  expect_refusal(recalibrate(lm(size ~ x, old), old), "out_of_fold")
})

test_that("models from rms and caret go in", {
  skip_on_cran()
  # Loading caret asks the system for its time zone, which a container may not answer.
  for (package in c("caret", "rms", "survival")) suppressWarnings(skip_if_not_installed(package))
  model <- rms::lrm(y ~ x, old)
  expect_way_in(model, predict(model, new, type = "fitted"), new$y)
  trained <- caret::train(grade ~ x, old, method = "lda", trControl = caret::trainControl("none"))
  expect_way_in(trained, as.matrix(predict(trained, new, "prob")), new$grade)
  formula <- survival::Surv(rfstime, status) ~ nodes + age
  parts <- split(survival::gbsg, 1:2)
  cox <- rms::cph(formula, parts[[1L]], x = TRUE, y = TRUE, surv = TRUE)
  expect_equal(
    calibration_report(cox, parts[[2L]], horizon = 1000)$brier,
    calibration_report(survival::coxph(formula, parts[[1L]]), parts[[2L]], horizon = 1000)$brier,
    tolerance = 1e-4
  )
})

test_that("tables of tidymodels' predictions go in as they are", {
  tidy <- data.frame(
    .pred_yes = new$p, .pred_no = 1 - new$p, id = "Fold1", .row = rep(1:150, 2L),
    class = factor(c("no", "yes")[new$y + 1L], c("yes", "no")), .config = "a"
  )
  expected <- calibration_report(new$p, new$y, cluster = tidy$.row)
  expect_equal(c(calibration_report(tidy)), c(expected))
  fit <- recalibrate(class ~ ., tidy)
  expect_named(predict(fit, new_data = tidy, type = "prob"), c(".pred_yes", ".pred_no"))
  expect_identical(levels(predict(fit, tidy, type = "class")$.pred_class), c("yes", "no"))
  expect_refusal(
    recalibrate(transform(tidy, .config = rep(c("a", "b"), each = 150L))), "mix 2 models"
  )
})

test_that("new class shares follow Bayes' rule, and are estimated only where they have moved", {
  set.seed(2)
  draw <- function(n, shares) {
    y <- sample(3L, n, TRUE, shares)
    p <- proportions(outer(rnorm(n, 1.5 * y), 1.5 * 1:3, dnorm), 1L)
    list(p = `colnames<-`(p, c("a", "b", "c")), y = letters[y])
  }
  even <- draw(3000L, c(1, 1, 1))
  fit <- recalibrate(even$p, even$y, "none")
  moved <- draw(3000L, c(0.8, 0.15, 0.05))
  bayes <- proportions(t(t(moved$p) * c(0.8, 0.15, 0.05) / c(table(even$y))), 1L)
  expect_equal(predict(fit, moved$p, prevalence = c(c = 0.05, a = 0.8, b = 0.15)), bayes)
  expect_equal(predict(fit, moved$p, prevalence = "estimate"), bayes, tolerance = 0.05)
  same <- draw(300L, c(1, 1, 1))$p
  expect_equal(predict(fit, same, prevalence = "estimate"), same)
  expect_refusal(predict(fit, same, prevalence = 0.5), "a share for each class")
})
