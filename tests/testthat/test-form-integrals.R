test_that("the CRPS agrees with closed forms", {
  # Jordan, Krueger and Lerch (2019), Journal of Statistical Software 90(12), give the formulas.
  for (y in c(0.2, 1.7, 30)) {
    expect_equal(
      crps_of(predictive("norm", lower = -1e6), y), crps_of(standard_normal(), y), tolerance = 1e-6
    )
    expect_equal(
      crps_of(standard_normal(), y), oracle_crps(standard_normal(), y, -Inf, Inf), tolerance = 1e-6
    )
    expect_equal(
      crps_of(predictive("logis"), y), y - 2 * plogis(y, log.p = TRUE) - 1, tolerance = 1e-6
    )
    expect_equal(crps_of(predictive("exp", rate = 2), y), y - pexp(y, 2) + 0.25, tolerance = 1e-6)
    lognormal <- y * (2 * plnorm(y) - 1) - 2 * exp(0.5) * (pnorm(log(y) - 1) + pnorm(sqrt(0.5)) - 1)
    expect_equal(crps_of(predictive("lnorm"), y), lognormal, tolerance = 1e-6)
    for (df in c(1.2, 5)) {
      student <- y * (2 * pt(y, df) - 1) + 2 * dt(y, df) * (df + y^2) / (df - 1) -
        2 * sqrt(df) * beta(0.5, df - 0.5) / ((df - 1) * beta(0.5, df / 2)^2)
      expect_equal(crps_of(predictive("t", df = df), y), student, tolerance = 1e-5)
    }
  }
})

test_that("the CRPS of counts, mixtures and quantiles agrees with sums and integrals", {
  k <- 0:20000
  for (lambda in c(0.1, 6, 5000)) {
    y <- round(lambda + 2)
    expected <- sum((ppois(k, lambda) - (k >= y))^2)
    expect_equal(crps_of(predictive("pois", lambda = lambda), y), expected, tolerance = 1e-5)
  }
  mixture <- predictive("norm", mean = c(-8, 8), mixing = c(0.3, 0.7))
  expect_equal(crps_of(mixture, 1), oracle_crps(mixture, 1, -20, 20), tolerance = 5e-5)
  draws <- predictive_draws(c(0, 1, 1, 4, 9), lower = 0)
  expect_equal(crps_of(draws, 2), oracle_crps(draws, 2, 0, 200), tolerance = 1e-5)
  expect_equal(crps_of(predictive("point", location = 3), 5), 2, tolerance = 1e-6)
})

test_that("recalibrated means agree with closed forms", {
  fit <- recalibrate(pit_values(pnorm(qnorm(ppoints(100), 0.5, 1.5))), method = "affine")
  shift <- coef(fit)[["shift"]]
  stretch <- coef(fit)[["stretch"]]
  expect_equal(mean(predict(fit, predictive("norm", mean = 1e9))) - 1e9, shift, tolerance = 1e-6)
  expect_equal(
    mean(predict(fit, predictive("lnorm"))), exp(shift + stretch^2 / 2), tolerance = 1e-6
  )
  # E|T| / 2 for a t whose mean only just exists.
  df <- 1.02
  half <- sqrt(df) * gamma((df + 1) / 2) / (sqrt(pi) * (df - 1) * gamma(df / 2))
  expect_equal(mean(predictive("t", df = df, lower = 0)), half, tolerance = 1e-5)
})

test_that("integrals that diverge say so", {
  expect_identical(mean(predictive("t", df = 1)), NaN)
  expect_identical(mean(predictive("t", df = 1, lower = 0)), Inf)
  expect_identical(mean(predictive("t", df = 0.9, upper = 0)), -Inf)
  expect_identical(crps_of(predictive("t", df = 0.5), 0), Inf)
  expect_equal(crps_of(predictive("t", df = 1), 0), log(4) / pi, tolerance = 1e-5)
  wider <- recalibrate(pit_values(pnorm(2 * qnorm(ppoints(100)))), method = "affine")
  expect_identical(mean(predict(wider, predictive("t", df = 3))), NaN)
})

test_that("the mean and the CRPS of every continuous form agree with sums over a fine grid", {
  set.seed(1)
  centre <- runif(150L, 1, 4)
  outcomes <- pmax(centre + rnorm(150L) - 1, 0)
  all <- predictive("norm", mean = centre, lower = 0)
  raw <- all[1:2]
  values <- matrix(rnorm(600L, centre[1:2]), 2L)
  draws <- predictive_draws(values, lower = 0.5, upper = 5)
  idr <- predict(recalibrate(all, outcomes, "idr"), raw)
  hub <- predictive_quantiles(rbind(1:3, c(0, 0, 2)), c(0.1, 0.5, 0.9))
  by_row <- function(form) {
    map_form(form, list(kind = "affine"), list(shift = c(0.2, -0.4), stretch = c(0.7, 1.2)))
  }
  parts <- list(raw, bent(raw), predictive("t", df = 9, location = centre[1:2]), draws)
  forms <- list(
    raw = raw, draws = draws, hub = hub, idr = idr, mapped_idr = bent(idr), mapped = bent(draws),
    weighted = predictive_draws(values, weights = 1:300, upper = 4),
    by_row = update_forms(hub, by_row), turned = 2^-draws,
    capped_idr = censored_at(update_forms(idr, function(form) form$parts[[1L]]), 1, 2),
    blend = blend_of(parts, c(0.1, 0.2, 0.3, 0.4)), gaps = blend_of(list(idr, draws), c(0.5, 0.5)),
    varying = blend_of(list(hub, raw), rbind(c(0.9, 0.1), c(0.3, 0.7))),
    mapped_blend = bent(blend_of(parts, rep(0.25, 4L)))
  )
  z <- seq(-7, 7, length.out = 40001L)
  mass <- dnorm(z) / sum(dnorm(z))
  for (name in names(forms)) {
    q <- drop(quantile_matrix(forms[[name]][2], z))
    expect_equal(mean(forms[[name]])[[2L]], sum(mass * q), tolerance = 1e-4, label = name)
    for (y in c(-30, 0, 1.7, 4.9, 40)) {
      expected <- 2 * sum(mass * (q - y) * ((q > y) - pnorm(z)))
      expect_equal(crps_by_row(forms[[name]], y)[[2L]], expected, tolerance = 1e-4, label = name)
    }
  }
})
