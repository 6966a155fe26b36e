test_that("binned bands are simultaneous, by Sidak's rule", {
  p <- rep(1:10 / 11, each = 400)
  curve <- calibration_curve(p, rep(0:1, 2000), type = "count")
  inside <- pbinom(400 * curve$upper + 1e-6, 400, curve$predicted) -
    pbinom(400 * curve$lower - 1e-6, 400, curve$predicted)
  expect_gt(prod(inside), 0.95)
  expect_lt(prod(inside), 0.965)
})

test_that("the two tests of many classes are joined by Sidak's rule", {
  set.seed(1)
  sample <- multiclass_sample(200)
  data <- read_data(sample$truth, sample$y)
  each <- c(
    test_calibration(top_label(data), 10L, "absolute")$p_value, test_class_shares(data)$p_value
  )
  expect_equal(calibration_report(sample$truth, sample$y)$p_value, 1 - (1 - min(each))^2)
})

test_that("a case-control sample's equivalent table is the sample under Bayes' rule", {
  p <- rep(c(0.01, 0.1), c(30, 20))
  y <- c(rep(0:1, c(20, 10)), rep(0:1, c(4, 16)))
  data <- read_data(p, y, list(weights = ifelse(y == 1, 1, 50), weight_type = "sampling"))
  table <- equivalent_table(data, rep(1:2, c(30L, 20L)))
  expect_equal(
    table[c("n", "events", "mean")],
    list(n = c(30, 20), events = c(10, 16), mean = plogis(qlogis(c(0.01, 0.1)) + log(50)))
  )
})

test_that("the classes' null covariance under sampling weights is that of their sums", {
  set.seed(2)
  draw <- function() {
    sample <- multiclass_sample(1500)
    weights <- c(1, 5, 5)[sample$y]
    kept <- runif(1500) < 1 / weights
    about <- list(weights = weights[kept] + 1e-6)
    read_data(sample$truth[kept, ], sample$y[kept], about)
  }
  sums <- replicate(300L, with(draw(), colSums(weights * class_residuals(x, y))))
  expect_equal(
    class_covariance(draw(), 1:3), unname(cov(t(sums))), tolerance = 0.15, ignore_attr = TRUE
  )
})

test_that("the test holds its size for rare events in few clusters", {
  skip_on_cran()
  set.seed(3)
  cluster <- rep(1:15, each = 30)
  p_values <- replicate(100L, {
    p <- plogis(rnorm(450, -3.5, 1.2))
    y <- pnorm((rnorm(15)[cluster] + rnorm(450)) / sqrt(2)) < p
    test_calibration(read_data(p, y, list(cluster = cluster)), 10L, "absolute")$p_value
  })
  # Plain flips of the clusters' signs reject one in five.
  expect_lte(sum(p_values < 0.05), 9L)
})

test_that("a classifier's band is wider where rows err together", {
  set.seed(4)
  cluster <- sample(rep(1:20, each = 30))
  p <- runif(600)
  y <- pnorm((rnorm(20)[cluster] + rnorm(600)) / sqrt(2)) < p
  for (type in c("isotonic", "count")) {
    width <- function(...) with(calibration_curve(p, y, type = type, ...), mean(upper - lower))
    expect_gt(width(cluster = cluster), 1.2 * width())
  }
})
