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
  counts <- round(1000 * dnorm(-4:4, sd = 2))
  fit <- recalibrate(u, weights = counts, weight_type = "frequency", candidates = "affine")
  expect_output(print(fit), "Used: .*affine")
})

test_that("folds in blocks keep a passing bias from being learnt", {
  set.seed(3)
  block <- sample(rep(1:5, each = 200))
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
  members <- lapply(distribution_candidates(NULL), function(candidate) {
    candidate$fit(with_features(read_data(x, 8 + centre + sin(2 * centre) + rnorm(1000))))
  })
  new <- apply_blend(new_blend(members, c(0.3, 0.7)), x[1])
  expect_match(format(new), "^blend")
  p <- c(1e-9, 0.01, 0.4, 0.99)
  y <- qpredictive(p, new)
  expect_equal(ppredictive(y, new) / p, rep(1, 4))
  grid <- seq(y[[2L]], y[[4L]], length.out = 4001L)
  expect_equal(mean(dpredictive(grid, new)) * diff(range(grid)), 0.98, tolerance = 0.002)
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

test_that("auto seldom changes a right forecast, and always a clearly wrong one", {
  skip_on_cran()
  set.seed(8)
  changed <- function(shift) {
    x <- predictive("norm", mean = rnorm(60))
    !identical(predict(quietly(recalibrate(x, mean(x) + rnorm(60, shift))), x), x)
  }
  # With no margin, about half of the right ones change.
  expect_lte(sum(replicate(30L, changed(0))), 3L)
  expect_true(all(replicate(3L, changed(1.5))))
})

test_that("the candidates' scores are those of fits to the other folds", {
  set.seed(9)
  centre <- runif(120, -5, 5)
  x <- predictive("norm", mean = centre, sd = runif(120, 1, 2))
  y <- centre + rexp(120)
  folds <- rep(1:3, 40)
  held_out <- out_of_fold(data.frame(x, y), folds = folds, function(train, test) {
    apply_map_model(fit_allowed_spline(read_data(train$x, train$y)), test$x)
  })
  spread <- forecast_features(x)$spread
  loss <- function(x) {
    misses <- y - quantile(x, auto_levels)
    pinball <- misses * (rep(auto_levels, each = 120) - (misses < 0))
    sum(pinball %*% (1 / dnorm(qnorm(auto_levels))) / (spread + mean(spread)))
  }
  table <- summary(recalibrate(x, y, folds = folds))$candidates
  expect_equal(table$pinball_ratio[table$method == "spline"], loss(held_out) / loss(x))
  expect_equal(
    table$log_score_change[table$method == "spline"],
    mean(dpredictive(y, x, log = TRUE) - dpredictive(y, held_out, log = TRUE))
  )
})

test_that("dates and clusters keep a passing bias from being learnt", {
  set.seed(10)
  date <- rep(1:40, each = 25)
  y <- rnorm(1000, 1.5 * (date <= 6))
  shuffled <- sample(1000)
  print_fit <- function(...) print(recalibrate(standard_normal(), y[shuffled], ...))
  expect_output(print_fit(), "Used")
  expect_output(print_fit(issued = date[shuffled], known = date[shuffled] + 2), "left alone")
  expect_output(print_fit(cluster = (date[shuffled] - 1) %/% 4), "left alone")
})

test_that("the repaired mean stays finite and sane on contaminated outcomes", {
  skip_on_cran()
  forms <- list(
    function(m) predictive("norm", mean = m, sd = 2),
    function(m) predictive("t", df = 3, location = m, scale = 2),
    function(m) predictive("lnorm", meanlog = log(m), sdlog = 0.05)
  )
  for (seed in 1:3) {
    set.seed(seed)
    m <- runif(100, 10, 100)
    y <- 1.2 * m + 3 * (rnorm(100) + 50 * (runif(100) < 0.03))
    for (form in forms) {
      # The wild outcomes add 4.5 to the true mean, which the raw one misses by 6.5 to 24.5.
      misses <- abs(mean(predict(recalibrate(form(m), y), form(m))) - 1.2 * m - 4.5)
      expect_lt(mean(misses), 10)
      expect_lt(max(misses), 24.5)
      only_map <- recalibrate(form(m), y, candidates = "spline")
      expect_lt(max(mean(predict(only_map, form(m)))), 200)
    }
  }
})

test_that("a blend of maps is a map, whose quantiles on the normal scale are their mean", {
  set.seed(11)
  spline <- recalibrate(standard_normal(), 1 + rt(500, 2), "spline")$models[[1L]]$map
  blend <- average_maps(list(NULL, spline), c(0.3, 0.7))
  z <- seq(-3, 3, by = 0.25)
  expect_equal(
    map_forward(blend, 0.3 * z + 0.7 * map_kind(spline)$inverse(spline, z)), z, tolerance = 0.005
  )
  fit <- recalibrate(standard_normal(), rnorm(200, 0.5), candidates = c("affine", "spline"))
  expect_gt(nrow(recalibration_table(fit)), 10L)
})

test_that("dry days keep their chance, and points always get a width", {
  set.seed(12)
  centre <- rnorm(600)
  y <- pmax(centre + rnorm(600), 0)
  x <- predictive("lnorm", meanlog = centre / 2 - 1, lower = 0)
  expect_equal(
    mean(ppredictive(0, predict(quietly(recalibrate(x, y)), x))), mean(y == 0), tolerance = 0.08
  )
  for (n in c(3L, 10L, 60L)) {
    points <- predictive("point", location = centre[seq_len(n)])
    fit <- recalibrate(points, median(points) + rep_len(c(1, -1), n))
    limits <- quantile(predict(fit, points), c(0.05, 0.95))
    expect_gt(min(limits[, 2L] - limits[, 1L]), 1)
  }
  expect_refusal(recalibrate(points[1:2], 1:2), "too few rows to give point predictions a spread")
})

test_that("auto gives the same fit in any order of the rows", {
  set.seed(13)
  case <- example_forms(80L)$quantiles
  rows <- sample(80L)
  quantiles <- function(rows) quantile(predict(recalibrate(case$x[rows], case$y[rows]), case$x))
  expect_equal(quantiles(rows), quantiles(1:80), tolerance = 1e-6)
})

test_that("among many small groups, auto finds the one that differs and stores little", {
  set.seed(14)
  group <- rep(1:100, each = 30)
  fit <- recalibrate(standard_normal(), rnorm(3000, 3 * (group == 7)), by = group)
  medians <- median(predict(fit, standard_normal(100L), by = 1:100))
  expect_gt(medians[[7L]], 2)
  expect_lt(max(abs(medians[-7L])), 0.1)
  expect_lt(length(serialize(fit, NULL)), 100 * 1000)
})
