test_that("auto mends coverage along a covariate, for forecasts, PITs and points", {
  set.seed(1)
  case <- growing_noise(1000L)
  ages <- data.frame(age = c(25, 55, 85))
  coverage <- function(fit, x) {
    q <- quantile(predict(fit, x, covariates = ages), c(0.05, 0.95))
    pnorm(q[, 2L], sd = ages$age / 50) - pnorm(q[, 1L], sd = ages$age / 50)
  }
  fit <- fit_case(case)
  expect_lt(max(abs(coverage(fit, standard_normal(3L)) - 0.9)), 0.04)
  expect_output(print(summary(fit)), "age +width x0\\.[3-5].* to x1\\.[5-9].*local")
  expect_lt(length(serialize(fit, NULL)), 2e4)
  expect_plots(plot(fit))
  expect_refusal(recalibration_table(fit), "has no table")
  expect_refusal(predict(fit, pit_values(1:3 / 4), covariates = ages), "not PITs")

  fit <- recalibrate(pit_values(case$x, case$y), covariates = case$covariates)
  expect_lt(max(abs(coverage(fit, standard_normal(3L)) - 0.9)), 0.04)
  expect_equal(
    as.double(predict(fit, pit_values(pnorm(-1:1)), covariates = ages)),
    ppredictive(-1:1, predict(fit, standard_normal(3L), covariates = ages))
  )

  points <- predictive("point", location = numeric(1000L))
  fit <- recalibrate(points, case$y, covariates = case$covariates)
  expect_lt(max(abs(coverage(fit, points[1:3]) - 0.9)), 0.04)
  expect_refusal(recalibrate(points, case$y, "local", covariates = case$covariates), "no spread")
})

test_that("auto falls back exactly where covariates do not help", {
  set.seed(2)
  noise <- data.frame(a = runif(300))
  p <- runif(300)
  cases <- list(
    list(x = standard_normal(300L), y = rnorm(300, sd = 2)), list(x = p, y = rbinom(300, 1, p^2))
  )
  for (case in cases) {
    for (by in list(NULL, rep(1:2, 150))) {
      fit <- recalibrate(case$x, case$y, covariates = noise, by = by)
      plain <- predict(recalibrate(case$x, case$y, by = by), case$x, by = by)
      expect_identical(predict(fit, case$x, covariates = noise, by = by), plain)
      expect_output(print(fit), "covariates are not used")
    }
  }
  expect_s3_class(recalibration_table(fit, tolerance = 0.1), "data.frame")
  expect_identical(
    is.na(predict(fit, p[1:2], by = 1:2, covariates = data.frame(a = c(NA, 1)))), 1:2 == 1L
  )
})

test_that("classifiers gain from probabilities, from scores and by group", {
  set.seed(3)
  case <- missed_smoking(1200L)
  by <- rep(1:200, 6L)
  error <- function(x, ..., by = NULL) {
    fit <- recalibrate(x, case$y, ..., by = by, covariates = case$covariates)
    p <- predict(fit, replace(x, 2L, NA), by = by, covariates = case$covariates)
    expect_identical(which(is.na(p)), 2L)
    mean(abs(p - case$truth), na.rm = TRUE)
  }
  expect_gt(mean(abs(case$x - case$truth)), 0.13)
  expect_lt(error(case$x), 0.04)
  expect_lt(error(case$x, by = by), 0.04)
  expect_lt(error(1000 * qlogis(case$x), "local", input = "score"), 0.04)
})

test_that("every form stays a proper distribution, alone and in a blend", {
  set.seed(4)
  levels <- c(0.02, 0.3, 0.7, 0.98)
  for (case in example_forms(60L)) {
    case$covariates <- data.frame(high = rank(case$y) + rnorm(60, sd = 20) > 30)
    local <- fit_case(case, "local", folds = 2)$models[[1L]]$local
    x <- case$x[c(1L, 1:3)]
    for (weight in c(1, 0.5)) {
      local$weight <- weight
      new <- apply_local_distribution(
        local, x, data.frame(high = c(FALSE, TRUE, TRUE, FALSE)), identity
      )
      q <- quantile(new, levels)
      bounds <- quantile(x, 0:1)
      expect_true(all(q[, -1L] >= q[, -4L], q >= bounds[, 1L], q <= bounds[, 2L]))
      expect_gt(mean(new[2L]), mean(new[1L]))
      expect_true(all(ppredictive(as.vector(q), rep(new, 4L)) >= rep(levels, each = 4L) - 1e-9))
      expect_true(all(dpredictive(q[, 3L], new) > 0))
      if (case$counts) expect_identical(q, round(q))
    }
  }
})

test_that("counts are mended as intervals", {
  set.seed(5)
  covariates <- data.frame(urban = runif(1500) < 0.5)
  y <- rpois(1500, ifelse(covariates$urban, 0.8, 0.25))
  fit <- recalibrate(predictive("pois", lambda = 0.5), y, covariates = covariates)
  new <- predict(
    fit, predictive("pois", lambda = c(0.5, 0.5)), covariates = data.frame(urban = c(TRUE, FALSE))
  )
  expect_equal(ppredictive(0, new), dpois(0, c(0.8, 0.25)), tolerance = 0.06)
})

test_that("a stretched heavy tail ends no heavier than it was", {
  set.seed(6)
  covariates <- data.frame(wild = rep(c(TRUE, FALSE), 200L))
  x <- predictive("t", df = 2, location = 0, scale = 1)
  y <- qt(pnorm(rnorm(400, sd = ifelse(covariates$wild, 1.8, 0.7))), 2)
  fit <- quietly(recalibrate(x, y, "local", covariates = covariates))
  new <- predict(fit, x, covariates = data.frame(wild = TRUE))
  tail_index <- -diff(ppredictive(c(1e100, 1e140), new, FALSE, TRUE)) / log(1e40)
  expect_gt(tail_index, 1.5)
  expect_true(is.finite(mean(new)))
})

test_that("row order, units and the scale of sampling weights do not matter", {
  set.seed(7)
  case <- growing_noise(120L)
  case$covariates$b <- rnorm(120L)
  weights <- runif(120L)
  quantiles <- function(rows, unit) {
    fit <- recalibrate(
      case$x, case$y[rows], "local", covariates = unit * case$covariates[rows, ],
      weights = unit * weights[rows], weight_type = "sampling"
    )
    quantile(predict(fit, case$x, covariates = unit * case$covariates), c(0.1, 0.9))
  }
  seed <- .Random.seed
  expect_equal(quantiles(120:1, 1e6), quantiles(1:120, 1), tolerance = 1e-5)
  expect_identical(.Random.seed, seed)
})

test_that("PITs that are given as plain probabilities take covariates", {
  set.seed(9)
  case <- growing_noise(600L)
  for (method in c("auto", "local")) {
    fit <- recalibrate(pit_values(pnorm(case$y)), method = method, covariates = case$covariates)
    ages <- data.frame(age = c(25, 85))
    repaired <- predict(fit, pit_values(pnorm(c(1, 1))), covariates = ages)
    expect_equal(qnorm(as.double(repaired)), 50 / ages$age, tolerance = 0.2)
  }
})

test_that("the order of the covariates and of their levels does not matter", {
  set.seed(8)
  case <- growing_noise(150L)
  case$covariates$region <- factor(sample(letters[1:3], 150L, TRUE))
  quantiles <- function(covariates) {
    fit <- recalibrate(case$x, case$y, "local", covariates = covariates)
    quantile(predict(fit, case$x, covariates = covariates), c(0.1, 0.9))
  }
  reversed <- transform(rev(case$covariates), region = factor(region, letters[3:1]))
  expect_equal(quantiles(reversed), quantiles(case$covariates), tolerance = 1e-6)
})

test_that("a table of counts stands for its rows", {
  table <- expand.grid(p = c(0.2, 0.5), smoker = c(FALSE, TRUE), y = 0:1)
  truth <- plogis(qlogis(table$p) + table$smoker)
  counts <- round(5000 * ifelse(table$y == 1, truth, 1 - truth))
  fit <- recalibrate(
    table$p, table$y, weights = counts, weight_type = "frequency", covariates = table["smoker"]
  )
  expect_equal(predict(fit, table$p, covariates = table), truth, tolerance = 0.02)
})

test_that("clusters keep their own luck from passing for an effect", {
  set.seed(8)
  cluster <- rep(1:12, 40L)[sample(480L)]
  case <- list(
    x = standard_normal(), y = rnorm(12L)[cluster] * 0.7 + rnorm(480L, sd = 0.7),
    covariates = data.frame(size = runif(12L)[cluster])
  )
  expect_true(uses_local(fit_case(case)))
  expect_false(uses_local(fit_case(case, cluster = cluster)))
  expect_false(uses_local(fit_case(case, issued = cluster, known = cluster + 1)))
  expect_refusal(fit_case(case, "local", cluster = rep(1, 480L)), "nothing to fit")
})
