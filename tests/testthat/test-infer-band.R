test_that("the band holds 95% of exact multinomial curves, on either side of the normal limit", {
  set.seed(1)
  levels <- 1:100 / 100
  for (n in c(100L, 600L, 100000L)) {
    band <- null_band(n, levels)
    curves <- apply(rmultinom(5000L, n, rep(1, 100L)), 2L, cumsum) / n
    left <- mean(colSums(curves < band$lower - 1e-9 | curves > band$upper + 1e-9) > 0)
    expect_lt(abs(left - 0.05), 0.012)
  }
})
