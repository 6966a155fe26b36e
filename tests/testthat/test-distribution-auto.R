test_that("auto leaves right forecasts, and few rows, alone", {
  set.seed(1)
  x <- predictive("norm", mean = rnorm(200))
  fit <- recalibrate(x, mean(x) + sample(qnorm(ppoints(200))))
  expect_output(print(fit), "left alone: no repair")
  expect_identical(predict(fit, x), x)
  expect_output(print(recalibrate(x[1:10], 101:110)), "left alone: too few rows")
})

test_that("auto shows its candidates, and leaves the generator alone", {
  set.seed(2)
  y <- sort(rt(1000, 2))
  before <- .Random.seed
  fit <- recalibrate(standard_normal(), y)
  expect_identical(.Random.seed, before)
  expect_identical(recalibrate(standard_normal(), y), fit)
  candidates <- summary(fit)$candidates
  expect_setequal(candidates$method, c("none", "spline", "emos"))
  expect_equal(sum(candidates$weight), 1)
  expect_output(print(summary(fit)), "Used: .*Candidates.*log_score_change.*in-sample")
  expect_output(print(recalibrate(standard_normal(), y, candidates = "affine")), "Used: .*affine")
  expect_refusal(recalibrate(standard_normal(), y, candidates = "platt"), "`candidates`")
})

test_that("a table of counts stands in for its rows", {
  u <- pit_values(pnorm(-4:4))
  fit <- recalibrate(u, weights = round(1000 * dnorm(-4:4, sd = 2)), candidates = "affine")
  expect_output(print(fit), "Used: .*affine")
})

test_that("folds in blocks keep a passing bias from being learnt", {
  set.seed(3)
  block <- rep(1:5, each = 200)
  y <- rnorm(1000, c(1.5, 0, 0, 0, 0)[block])
  expect_output(print(recalibrate(standard_normal(), y)), "Used")
  expect_output(print(recalibrate(standard_normal(), y, folds = block)), "left alone")
  expect_refusal(recalibrate(standard_normal(), y, folds = 1:1000), "blocks")
  expect_refusal(recalibrate(standard_normal(), y, folds = 1), "`folds`")
  expect_refusal(recalibrate(standard_normal(), y, folds = 1:2), "same length")
})

test_that("a blend is a proper distribution", {
  set.seed(4)
  centre <- runif(1000, -3, 3)
  x <- predictive_draws(centre + matrix(rnorm(5000, sd = 0.2), 1000))
  fit <- recalibrate(x, 8 + centre + sin(2 * centre) + rnorm(1000))
  new <- predict(fit, x[1])
  expect_match(format(new), "^blend")
  p <- c(1e-9, 0.01, 0.4, 0.99)
  y <- qpredictive(p, new)
  expect_equal(ppredictive(y, new) / p, rep(1, 4))
  grid <- seq(y[[2L]], y[[4L]], length.out = 4001L)
  expect_equal(mean(dpredictive(grid, new)) * (y[[4L]] - y[[2L]]), 0.98, tolerance = 0.005)
  expect_equal(mean(new), mean(qpredictive(ppoints(1e4), new)), tolerance = 1e-4)
  expect_true(all(is.finite(dpredictive(c(-100, 100), new, log = TRUE))))
})

test_that("auto keeps the density of a positive forecast", {
  set.seed(5)
  centre <- runif(600, 0.2, 5)
  x <- predictive("gamma", shape = 4, scale = centre / 4)
  fit <- recalibrate(x, rgamma(600, 2, scale = sqrt(centre)))
  expect_output(print(fit), "emos")
  expect_true(all(ppredictive(0, predict(fit, x)) == 0))
})

test_that("auto mends groups apart, and gives small ones the pooled fit", {
  set.seed(6)
  group <- rep(c("high", "low", "tiny"), c(300, 300, 3))
  y <- rnorm(603, c(high = 1, low = -1, tiny = 5)[group])
  fit <- recalibrate(standard_normal(), y, by = group)
  new <- predict(fit, standard_normal(3L), by = c("high", "low", "tiny"))
  expect_equal(median(new)[1:2], c(1, -1), tolerance = 0.15)
  expect_identical(new[3], predict(fit, standard_normal(), by = "new", unseen = "pooled"))
  expect_output(print(fit), "tiny +3 rows  Used: the pooled fit")
  expect_true(anyNA(summary(fit)$candidates$group))
})

test_that("a blend of counts gives every count a chance, and its quantiles are whole", {
  set.seed(7)
  lambda <- exp(rnorm(3000, 1))
  x <- predictive("pois", lambda = lambda)
  emos <- recalibrate(x, rnbinom(3000, 2, mu = lambda), "emos")$models[[1L]]
  new <- apply_blend(list(members = list(none = list(), emos = emos), weights = c(0.5, 0.5)), x[1])
  masses <- dpredictive(0:60, new)
  expect_true(all(masses > 0))
  expect_equal(cumsum(masses), ppredictive(0:60, new))
  expect_identical(qpredictive(ppredictive(0:15, new), new), as.double(0:15))
  expect_identical(qpredictive(0:1, new), c(0, Inf))
  expect_equal(crps_of(new, 4), sum((ppredictive(0:500, new) - (0:500 >= 4))^2), tolerance = 1e-5)
})
