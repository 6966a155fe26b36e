test_that("the mean and the CRPS of every form of counts agree with sums over the counts", {
  set.seed(1)
  for (mean in c(0.1, 4, 50)) {
    case <- example_counts(mean)
    k <- 0:(60 + 30 * mean)
    for (name in names(case$x)) {
      x <- case$x[[name]]
      above <- ppredictive(k, x[2], lower.tail = FALSE)
      label <- paste(name, mean)
      crps <- sum((above - (k < case$y[[2L]]))^2)
      expect_equal(crps_by_row(x, case$y)[[2L]] / crps, 1, tolerance = 1e-4, label = label)
      # The mean of min(Y, last + 1), which the sum gives however heavy the tail.
      capped <- censored_at(x, 0, max(k) + 1)
      expect_equal(mean(capped)[[2L]] / sum(above), 1, tolerance = 1e-4, label = label)
    }
  }
})

test_that("huge counts and outcomes between counts keep four digits", {
  for (lambda in c(3, 2e4, 1e9, 1e15)) {
    exact <- predictive("pois", lambda = lambda)
    summed <- apply_map(list(kind = "affine", shift = 0, stretch = 1), exact)
    y <- c(-2, lambda + c(0.25, round(c(-1, 9) * sqrt(lambda))))
    expect_equal(crps_by_row(summed, y) / crps_by_row(exact, y), rep(1, 4L), tolerance = 1e-4)
    expect_lt(abs(mean(summed) - lambda), 1e-4 * sqrt(lambda))
  }
})

test_that("the quantile at a count's probability is that count, in every form and either tail", {
  set.seed(2)
  for (mean in c(2, 30)) {
    forms <- example_counts(mean)$x
    for (name in names(forms)) {
      x <- forms[[name]][1]
      k <- as.double(0:(30 + 6 * mean))
      for (lower in c(TRUE, FALSE)) {
        # Counts with less than 1e-9 of their tail are within the allowance for rounding in maps.
        p <- ppredictive(c(-1, k), x, lower)
        least <- pmax(3e-16 * p, 1e-9 * pmin(p, 1 - p))[-1L]
        distinct <- abs(diff(p)) > least & p[-1L] > 0 & p[-1L] < 1
        found <- qpredictive(p[-1L][distinct], x, lower)
        expect_identical(found, k[distinct], label = paste(name, mean, lower))
      }
    }
  }
})

test_that("the search for a count's quantile agrees with base R, however skewed", {
  set.seed(3)
  size <- 10^runif(300L, -2, 3)
  mu <- 10^runif(300L, -2, 4)
  p <- runif(300L)
  x <- predictive("nbinom", size = size, mu = mu)
  expect_identical(qpredictive(p, x), qnbinom(p, size, mu = mu))
  far <- qpredictive(-300, x, lower.tail = FALSE, log.p = TRUE)
  expect_true(all(ppredictive(far, x, FALSE, TRUE) <= -300 + 1e-7))
  expect_true(all(ppredictive(far - 1, x, FALSE, TRUE) > -300))
})

test_that("the mean and CRPS of a function of counts agree with sums over its atoms", {
  k <- 0:30000
  for (mu in c(0.2, 20, 1500)) {
    counts <- predictive("nbinom", mu = mu, size = 4)
    below <- pnbinom(k, mu = mu, size = 4)[-length(k)]
    for (fn in list(log1p, function(v) v^2, function(v) 1 / (v + 2))) {
      expect_equal(mean(fn(counts)) / sum(fn(k) * dnbinom(k, 4, mu = mu)), 1, tolerance = 1e-4)
      for (outcome in c(0, round(1.3 * mu), 25000)) {
        expected <- sum(abs(diff(fn(k))) * (below - (k[-1L] > outcome))^2)
        expect_equal(crps_by_row(fn(counts), fn(outcome)) / expected, 1, tolerance = 1e-4)
      }
    }
  }
})

test_that("the lowest quantiles of a blend of counts stay in its support", {
  parts <- lapply(c(0.1, 2), function(lambda) {
    spread_counts(forecast_blocks(predictive("pois", lambda = lambda))[[1L]])
  })
  blend <- constrain_form(new_blend_form(parts, c(0.5, 0.5)), -Inf, Inf, TRUE)
  x <- predictive_from_form(blend, FALSE)
  levels <- c(0, 1e-300, 1e-17, 1e-9, 0.01)
  expect_identical(as.vector(quantile(x, levels)), numeric(5L))
  expect_identical(qpredictive(levels, x), numeric(5L))
})

test_that("a table of counts gives their quantiles, in both far tails and across its gaps", {
  set.seed(4)
  counts <- predictive("nbinom", mu = c(0.4, 25, 4000), size = c(2, 200, 50))
  form <- spread_counts(forecast_blocks(counts)[[1L]])
  z <- sort(runif(200L, -12, 12))
  table <- tabulate_counts(form, 1:3, z)
  expected <- over_columns(form_quantile, form, 1:3, shared_breaks(1:3, z))
  found <- form_grid(table, 1:3, z)
  expect_equal(found[2L, ], expected[2L, ], tolerance = 1e-9)
  expect_lt(max(abs(found - expected)), 0.5)
  expect_equal(over_columns(form_quantile, table, 1:3, shared_breaks(1:3, z)), found)
})

test_that("gaps between counts are split evenly, and again only where they hold much", {
  k <- c(0, 10, 11, 13, 5, 105, 205, 305)
  z <- c(-1, 0, 1, 2, -1, 1, 7, 8)
  split <- function(only_large) .Call(ffi_split_gaps, rep(1:2, each = 4L), k, z, 4, only_large)
  expect_identical(split(FALSE)$k, c(0, 3, 5, 8, 10:13, seq(5, 305, 25)))
  expect_identical(as.vector(na.omit(split(FALSE)$z)), z)
  expect_identical(split(TRUE)$k, c(0, 3, 5, 8, 10:13, seq(5, 205, 25), 305))
})

test_that("a blend of counts ends where its highest quantiles do", {
  members <- list(
    a = predictive("binom", size = 6, prob = 0.7), b = predictive("binom", size = 1, prob = 0.6)
  )
  x <- predictive_pool(members, c(0.7, 0.3), "quantile")
  # 0.7 * 6.5 + 0.3 * 1.5 is 5, which rounds to 5.
  expect_identical(as.vector(quantile(x, c(0, 1 - 1e-9, 1))), c(0, 5, 5))
})
