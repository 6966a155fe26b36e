test_that("folds keep clusters, dates and sampled rows whole", {
  set.seed(1)
  folds_of <- function(...) assign_folds(read_data(runif(300), rep(0:1, 150), list(...)), 5L)$folds
  cluster <- sample(40L, 300L, replace = TRUE)
  folds <- folds_of(cluster = cluster)
  expect_true(all(tapply(folds, cluster, function(x) all(x == x[[1L]]))))
  expect_lt(max(abs(tabulate(folds) - 60)), 15)
  expect_identical(folds_of(cluster = factor(cluster, 40:1)), folds)
  expect_identical(folds_of(cluster = as.character(cluster)), folds)
  issued <- sample(rep(1:30, 10L))
  expect_equal(folds_of(issued = issued, known = issued + 2), ceiling(issued / 6))
  expect_equal(
    tabulate(folds_of(weights = rep(c(1, 99), 150), weight_type = "sampling")), rep(60, 5)
  )
})

test_that("the evaluator never trains on the rows that it tests, and drops what cannot be fitted", {
  candidates <- list(
    memory = candidate(function(train) train$x, NULL),
    refitted = candidate(function(train) "all", NULL, refit = function(model, train) train$x),
    failing = candidate(function(train) abort("No."), NULL)
  )
  judge <- function(candidate, model, test) cbind(test$x, test$x %in% model, length(model))
  trial <- evaluate_candidates(list(x = as.double(1:20)), candidates, 4L, judge)
  expect_named(trial$values, c("memory", "refitted"))
  for (values in trial$values) expect_equal(values, cbind(trial$test$x, 0, 15))
  expect_setequal(trial$test$x, 1:20)
  expect_identical(trial$models, list(refitted = "all"))
})

test_that("standard errors agree with the textbook's for each design", {
  set.seed(2)
  x <- rnorm(60)
  counts <- rpois(60, 2) + 1
  expect_equal(mean_error(x, list(weights = counts))$se, sd(rep(x, counts)) / sqrt(sum(counts)))
  equal <- list(weights = rep(7.5, 60), weighting = "sampling")
  expect_equal(mean_error(x, equal), list(se = sd(x) / sqrt(60), df = 59))
  cluster <- rep(1:10, 6)
  by_cluster <- list(se = sd(tapply(x, cluster, mean)) / sqrt(10), df = 9)
  expect_equal(mean_error(x, list(cluster = cluster)), by_cluster)
  # A drift that the clusters do not see is seen by the blocks of dates.
  drifting <- x + 1:60
  dated <- list(issued = 1:60, known = 2:61)
  expect_equal(mean_error(drifting, c(dated, list(cluster = cluster))), mean_error(drifting, dated))
})

test_that("a classifier's auto does not learn what a few clusters happen to share", {
  skip_on_cran()
  set.seed(3)
  cluster <- sample(rep(1:10, each = 100))
  changes <- replicate(6L, {
    p <- runif(1000)
    y <- pnorm((rnorm(10)[cluster] + rnorm(1000)) / sqrt(2)) < p
    change <- function(...) mean((predict(recalibrate(p, y, ...), p) - p)^2)
    c(change(), change(cluster = cluster))
  })
  expect_lt(mean(changes[2L, ]), mean(changes[1L, ]) / 2)
})

test_that("a row's fold does not depend on the order of the rows, for counts and tables too", {
  set.seed(3)
  folds_of <- function(rows, ...) {
    data <- assign_folds(c(list(row = rows), lapply(list(...), `[`, rows)), 5L)
    tapply(row_weights(data), data[c("row", "folds")], sum)
  }
  zeros <- list(x = numeric(40L), z = rep(-Inf, 40L), upper = rnorm(40L))
  table <- list(x = runif(40L), y = rep(0:1, 20L), weights = rep(c(1, 2, 7, 7), 10L))
  for (case in list(zeros, table)) {
    expect_equal(do.call(folds_of, c(list(40:1), case)), do.call(folds_of, c(list(1:40), case)))
  }
})
