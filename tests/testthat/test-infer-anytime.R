anytime <- function(x, y, issued = seq_len(NROW(x)), known = issued + 1, ...) {
  anytime_column(read_data(x, y, list(issued = issued, known = known, ...)))$p_anytime
}

# The mean, over the alternatives, of each bet's wealth after the PITs z, from every starting point.
slow_evidence <- function(z) {
  wealth <- mapply(function(shift, stretch) {
    ratios <- dnorm(z, shift, stretch) / dnorm(z)
    starts <- seq_along(z)
    sum(rev(cumprod(rev(ratios))) / (starts * (starts + 1)))
  }, anytime_shifts, anytime_stretches)
  mean(wealth) + 1 / (length(z) + 1)
}

test_that("p_anytime is the slow formula's, with a chain for each overlapping step", {
  z <- c(1.5, 2, 0.8, 2.2, 1.1, 1.9, 2.4, -1)
  peak <- function(z) max(vapply(seq_along(z), function(k) slow_evidence(z[1:k]), 1))
  x <- predictive("norm", mean = numeric(8L))
  expect_equal(anytime(x, z), 2 / peak(z))
  expect_equal(anytime(pit_values(pnorm(z)), NULL), 2 / peak(z))
  chains <- c(peak(z[c(1, 3, 5, 7)]) / 2, peak(z[c(2, 4, 6, 8)]) / 6)
  expect_equal(anytime(x, z, known = 1:8 + 2), 1 / max(chains))
  # Copies of a row, and their order, add nothing.
  expect_equal(anytime(rep(x, 3L), rev(rep(z, 3L)), rev(rep(1:8, 3L))), 2 / peak(z))
})

test_that("p_anytime never rises as outcomes come in, with mixed horizons", {
  set.seed(1)
  dates <- random_dates(300L)
  y <- rnorm(300L, 1)
  looks <- vapply(stats::quantile(dates$known, 2:10 / 10), function(today) {
    seen <- dates$known <= today
    anytime(predictive("norm", mean = 0), y[seen], dates$issued[seen], dates$known[seen])
  }, 1)
  expect_true(all(diff(looks) <= 0))
  expect_lt(looks[[9L]], 1e-3)
})

test_that("each row's bet is fair, or against the bettor, for counts, events and tied quantiles", {
  mean_bets <- function(ranges, chances) {
    mapply(function(shift, stretch) {
      sum(chances * least_ratio(ranges, shift, stretch))
    }, anytime_shifts, anytime_stretches)
  }
  fair <- rep(1, length(anytime_shifts))
  expect_equal(mean_bets(kind_anytime(read_data(c(0.1, 0.1), 0:1)), c(0.9, 0.1)), fair)
  counts <- list(x = predictive("binom", size = rep(4, 5L), prob = 0.4), y = 0:4 + 0)
  expect_equal(mean_bets(kind_anytime.distribution(counts), dbinom(0:4, 4, 0.4)), fair)
  levels <- c(0.1, 0.25, 0.5, 0.75, 0.9)
  for (lambda in c(0.05, 0.3, 1, 2.5, 9)) {
    x <- rep(predictive_quantiles(qpois(levels, lambda), levels), 61L)
    bets <- mean_bets(kind_anytime.distribution(list(x = x, y = 0:60 + 0)), dpois(0:60, lambda))
    expect_lte(max(bets), 1 + 1e-12)
  }
  # Between its quantiles a forecast says nothing, so any outcome there will do.
  x <- rep(predictive_quantiles(1:5, levels), 6L)
  ranges <- kind_anytime.distribution(list(x = x, y = c(-1e6, 1.01, 2.01, 3.01, 4.01, 1e6)))
  expect_equal(mean_bets(ranges, diff(c(0, levels, 1))), fair)
  x <- rep(predictive_quantiles(1:2, c(0.1, 0.7)), 3L)
  ranges <- kind_anytime.distribution(list(x = -2 * x, y = c(1e6, -2.01, -1e6)))
  expect_equal(mean_bets(ranges, c(0.1, 0.6, 0.3)), fair)
})

test_that("overlapping errors seldom raise an alarm, unless the overlap is hidden", {
  set.seed(2)
  p <- replicate(40L, {
    pits <- pit_values(pnorm(diff(cumsum(rnorm(306L)), lag = 6L) / sqrt(6)))
    c(anytime(pits, NULL, known = 1:300 + 6), anytime(pits, NULL))
  })
  expect_lte(mean(p[1L, ] <= 0.05), 0.05)
  expect_gt(mean(p[2L, ] <= 0.05), 0.5)
})

test_that("classifiers are tested, and sampling weights and weighted draws are not", {
  set.seed(3)
  y <- rbinom(300L, 1L, 0.5)
  p <- rep(0.8, 300L)
  expect_lt(anytime(p, y), 1e-3)
  expect_lt(anytime(cbind(a = p, b = 0.1, c = 0.1), c("a", "b")[y + 1L]), 1e-3)
  expect_gt(anytime(p - 0.3, y), 0.05)
  expect_identical(anytime(p, y, weights = runif(300L), weight_type = "sampling"), NA_real_)
  draws <- predictive_draws(matrix(rnorm(900L), 300L), weights = matrix(runif(900L, 1, 2), 300L))
  expect_identical(anytime(draws, y), NA_real_)
  expect_gt(anytime(predictive("norm", mean = numeric(300L)), c(rnorm(299L), 1e30)), 0.05)
})

test_that("right quantiles that tie with their outcomes raise no alarm", {
  set.seed(4)
  levels <- c(0.1, 0.25, 0.5, 0.75, 0.9)
  x <- predictive_quantiles(qpois(levels, 1), levels)
  expect_gt(anytime(rep(x, 500L), rpois(500L, 1)), 0.05)
  expect_lt(anytime(rep(x, 500L), rpois(500L, 3)), 1e-3)
})

test_that("the guarantee holds at every look when the wait depends on the outcome", {
  set.seed(5)
  least <- function(x, y, issued, known) {
    min(1, na.rm = TRUE, vapply(c(60, 150, 300, 1000), function(today) {
      seen <- known <= today
      anytime(x[seen], y[seen], issued[seen], known[seen])
    }, 1))
  }
  issued <- rep(1:300, each = 3L)
  waiting <- function(rate) {
    y <- rexp(900L, rate)
    least(predictive("exp", rate = rep(0.5, 900L)), y, issued, issued + y)
  }
  expect_lte(mean(replicate(20L, waiting(0.5)) <= 0.05), 0.05)
  expect_lt(waiting(0.25), 0.05)
  early <- replicate(20L, {
    y <- rbinom(900L, 1L, 0.11)
    least(rep(0.11, 900L), y, issued, issued + ifelse(y == 1, sample(100L, 900L, TRUE), 100))
  })
  expect_lte(mean(early <= 0.05), 0.05)
})

test_that("a test that is withheld says why", {
  data <- read_data(rep(0.5, 20L), rep(0:1, 10L), list(issued = 1:20, known = c(19, 3:21)))
  column <- anytime_column(data)
  expect_identical(column$p_anytime, NA_real_)
  expect_match(attr(column, "reason"), "waits for outcomes differ")
})
