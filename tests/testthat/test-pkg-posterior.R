skip_if_not_installed("posterior")

test_that("every format pools its chains, and keeps the variables in order", {
  set.seed(1)
  names <- c("lp__", paste0("y[", 1:11, "]"), "y2")
  values <- array(rnorm(20 * 3 * 13), c(20, 3, 13), list(NULL, NULL, names))
  expected <- predictive_draws(matrix(values, 60)[, 2:12], draws_in = "rows", lower = -1)
  draws <- posterior::as_draws_array(values)
  formats <- list(
    draws, posterior::as_draws_df(draws), posterior::as_draws_list(draws),
    posterior::as_draws_matrix(draws), posterior::as_draws_rvars(draws)
  )
  for (x in formats) expect_identical(as_predictive(x, variable = "y", lower = -1), expected)
  expect_identical(as_predictive(formats[[5L]]$y, lower = -1), expected)
  two <- as_predictive(draws, variable = c("y[3]", "y[1]"), lower = -1)
  expect_identical(two, expected[c(3, 1)])

  expect_error(as_predictive(draws), "parameters", class = "recalibrate_error")
  expect_error(as_predictive(draws, variable = "z"), "`variable`", class = "recalibrate_error")
  uneven <- predictive_draws(matrix(values, 60)[, 2:12], draws_in = "rows", weights = 0:59)
  for (x in formats) {
    weighted <- as_predictive(posterior::weight_draws(x, 0:59), variable = "y")
    expect_equal(quantile(weighted), quantile(uneven))
  }
  even <- posterior::weight_draws(posterior::subset_draws(draws, "y"), rep(2, 60))
  expect_identical(as_predictive(even, lower = -1), expected)
})
