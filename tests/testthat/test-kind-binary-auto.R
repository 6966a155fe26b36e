test_that("mixing weights match the EM algorithm's", {
  set.seed(1)
  chances <- matrix(runif(300), 100)
  counts <- rpois(100, 3)
  prior <- c(2, 0.5, 0.05)
  w <- rep(1 / 3, 3)
  for (i in 1:3000) {
    w <- (w * colSums(counts * chances / drop(chances %*% w)) + prior) / sum(counts, prior)
  }
  expect_equal(mixing_weights(chances, counts, prior), w, tolerance = 1e-6)
})

test_that("counts are split across folds as unevenly as their rows would be", {
  data <- list(x = 1:400 + 0, y = rep(0:1, 200), weights = rep(c(1, 1, 500, 500), 100))
  split <- assign_folds(data, 5L, 1L, data$y)
  expect_equal(as.vector(rowsum(split$weights, split$x)), data$weights)
  expect_equal(var(split$weights[split$weights > 1]), 500 * 0.2 * 0.8, tolerance = 0.2)
  expect_true(all(table(split$folds[split$weights == 1], split$y[split$weights == 1]) == 20))
})

test_that("calibrated input is mostly left alone, also as a table of counts", {
  set.seed(2)
  p <- 1:50 / 51
  events <- rbinom(50, 2000, p)
  fit <- recalibrate(
    c(p, p), rep(0:1, each = 50), weights = c(2000 - events, events), weight_type = "frequency"
  )
  candidates <- summary(fit)$candidates
  expect_equal(sum(candidates$weight), 1)
  expect_identical(candidates$method[which.max(candidates$weight)], "none")
  expect_lt(max(abs(predict(fit, p) - p)), 0.003)
  expect_output(print(fit), "left alone|Used: [0-9]+% raw")
})

test_that("awkward problems get sensible answers", {
  set.seed(3)
  auto <- function(x, y, new = x, ...) predict(quietly(recalibrate(x, y, ...)), new)
  expect_true(all(abs(auto(c(0.2, 0.7), 0:1) - c(0.2, 0.7)) < 0.15))
  expect_equal(auto(rep(0.9, 200), rep(0:1, c(160, 40)), 0.9), 0.2, tolerance = 0.05)
  expect_equal(auto(rep(0:1, each = 200), rep(y8, each = 50), 0:1), c(0.25, 0.75), tolerance = 0.03)
  expect_equal(mean(auto(runif(3000), rep(0:1, c(2997, 3)))) / 0.001, 1.2, tolerance = 0.3)
  sample <- binary_sample(400)
  expect_lt(sd(auto(1 - sample$p, sample$y)), 0.01)
  many <- multiclass_sample(150, paste0("c", 1:110))
  new <- multiclass_sample(300, paste0("c", 1:110))
  expect_lt(log_loss(auto(many$p, many$y, new$p), new$y), log_loss(new$p, new$y))
})

test_that("the user's folds are the ones that are scored", {
  set.seed(4)
  sample <- binary_sample(200)
  folds <- rep(c("early", "late"), each = 100)
  held_out <- lapply(unique(folds), function(fold) {
    fit <- recalibrate(sample$p[folds != fold], sample$y[folds != fold], "platt")
    predict(fit, sample$p[folds == fold])
  })
  candidates <- summary(recalibrate(sample$p, sample$y, folds = folds))$candidates
  expect_equal(
    candidates$log_score[match(c("none", "platt"), candidates$method)],
    c(log_loss(sample$p, sample$y), log_loss(unlist(held_out), sample$y))
  )
  # Each training fold then has one class.
  expect_true(all(is.finite(predict(recalibrate(sample$p, sample$y, folds = sample$y), 0:1))))
})

test_that("a named method fits each group alone, and names a group that it cannot fit", {
  set.seed(5)
  sample <- binary_sample(200)
  by <- rep(c("a", "b"), 100)
  fit <- recalibrate(sample$p, sample$y, "platt", by = by)
  alone <- recalibrate(sample$p[by == "b"], sample$y[by == "b"], "platt")
  expect_equal(coef(fit)["b", ], coef(alone))
  y <- replace(sample$y, by == "b", 0)
  expect_refusal(recalibrate(sample$p, y, "platt", by = by), "group \"b\".*one class")
})

test_that("\"auto\" follows large groups and keeps small ones near the pooled fit", {
  set.seed(6)
  by <- rep(c("up", "down", "tiny", "one"), c(600, 600, 3, 1))
  z <- rnorm(length(by))
  y <- rbinom(length(by), 1, plogis(z + (by == "up") - (by == "down")))
  y[by %in% c("tiny", "one")] <- 1
  fit <- expect_silent(recalibrate(plogis(z), y, by = by))
  p <- predict(fit, rep(0.5, 4), by = unique(by))
  expect_equal(p[1:2], plogis(c(1, -1)), tolerance = 0.1)
  expect_true(all(p[3:4] > 0.45 & p[3:4] < 0.9))
  expect_false(is.unsorted(predict(fit, 0:20 / 20, by = rep("tiny", 21))))
})

test_that("groups that are alike cost little, with any number of classes", {
  set.seed(7)
  by <- rep(1:40, 10)
  for (draw in list(binary_sample, multiclass_sample)) {
    past <- draw(400)
    new <- draw(400)
    pooled <- predict(recalibrate(past$p, past$y), new$p)
    grouped <- predict(recalibrate(past$p, past$y, by = by), new$p, by = by)
    expect_lt(mean(abs(grouped - new$truth)), mean(abs(pooled - new$truth)) + 0.015)
  }
})

test_that("a multiclass group with its own class shares is followed", {
  set.seed(8)
  sample <- multiclass_sample(500)
  by <- rep(c("plain", "shifted"), c(350, 150))
  y <- replace(sample$y, by == "shifted" & runif(500) < 0.6, "a")
  p <- predict(recalibrate(sample$p, y, by = by), sample$p, by = by)
  expect_equal(tapply(p[, "a"], by, mean), tapply(y == "a", by, mean), tolerance = 0.1)
})

test_that("small groups store only their adjustment, which is the posterior mode", {
  set.seed(9)
  by <- rep(1:200, each = 10)
  z <- rnorm(2000)
  y <- rbinom(2000, 1, plogis(z + rnorm(200)[by]))
  expect_lt(length(serialize(recalibrate(plogis(z), y, by = by), NULL)), 200 * 1000)
  data <- read_data(z, y, list(by = by, input = "score"))
  prior <- list(centre = 0.2, precision = c(1, 4))
  loss <- function(theta) {
    logit <- 0.2 + theta[[1L]] + exp(theta[[2L]]) * (z[by == 5] - 0.2)
    sum(prior$precision * theta^2) / 2 - sum(dbinom(y[by == 5], 1, plogis(logit), log = TRUE))
  }
  mode <- optim(c(0, 0), loss, method = "BFGS")$par
  expected <- c(mode[[1L]] + 0.2 * (1 - exp(mode[[2L]])), exp(mode[[2L]]))
  expect_equal(adjust_logits(z, data, prior)[5L, ], expected, tolerance = 0.005)
})

test_that("40 rows mend over half of a plain fault, and cost a right classifier little", {
  skip_on_cran()
  set.seed(8)
  z <- qnorm(ppoints(200L), sd = 1.2)
  loss <- function(p) -mean(plogis(z) * log(p) + plogis(-z) * log1p(-p))
  repaired <- function(slope) {
    mean(replicate(60L, {
      past <- rnorm(40L, sd = 1.2)
      fit <- quietly(recalibrate(plogis(slope * past), runif(40L) < plogis(past)))
      loss(predict(fit, plogis(slope * z)))
    }))
  }
  least <- loss(plogis(z))
  expect_lt(repaired(1) / least, 1.015)
  expect_lt((repaired(2.2) - least) / (loss(plogis(2.2 * z)) - least), 0.42)
})

test_that("the ridge candidate is the mode of its posterior", {
  set.seed(9)
  z <- rnorm(50L, -1)
  y <- as.double(runif(50L) < plogis(0.7 * z))
  centre <- weighted.mean(z, dlogis(z))
  risks <- function(theta) plogis(centre + theta[[1L]] + exp(theta[[2L]]) * (z - centre))
  mode <- optim(c(0, 0), function(theta) {
    2 * sum(theta^2) - sum(dbinom(y, 1L, risks(theta), log = TRUE))
  }, method = "BFGS")$par
  ridge <- method_candidates("binary")$platt_ridge
  model <- ridge$fit(list(x = z, y = y, discount = 1))
  expect_equal(ridge$apply(model, z), risks(mode), tolerance = 2e-3)
})
