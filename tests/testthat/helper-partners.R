# One forecast of every form, and a missing one.
assorted_forecasts <- function() {
  set.seed(1)
  past <- predictive("norm", mean = seq(1, 9, length.out = 150), sd = 1)
  y <- mean(past) + 2 * rt(150, 6)
  new <- predictive("norm", mean = 4, sd = 1)
  repaired <- lapply(c("temperature", "isotonic", "spline", "emos", "idr"), function(method) {
    predict(recalibrate(past, y, method), new)
  })
  c(
    new, NA, predictive("pois", lambda = 3), predictive("logis", location = 1, lower = 0),
    predictive("norm", mean = c(-2, 2), mixing = c(0.3, 0.7)),
    predictive_quantiles(c(1, 2, 5), c(0.1, 0.5, 0.9)),
    predictive_draws(c(0, 1, 1, 4, 7), lower = 0, discrete = TRUE), do.call(c, repaired)
  )
}

quantiles_of <- function(x, probs) {
  unname(quantile(x, probs))
}

# Predictors for simulated data: a number, a label and an exposure.
simulated_predictors <- function(n) {
  data.frame(x = runif(n, -1, 1), g = sample(c("a", "b", "c"), n, TRUE), exposure = runif(n, 1, 3))
}

# What every model's adapter must do.
#
#   forecast(rows)  calls as_predictive() on a model fitted to other rows
#   newdata         fresh rows from the true model: outcomes in `y`, and a predictor `x` that counts
#   own(rows)       the model's own prediction, which must equal `summary()` of the forecasts
#   slack           how far a share of outcomes may be off, beyond chance, for error in the fit
#   levels          where calibration is judged; an outcome with no known PIT lies above them all
expect_conforming_adapter <- function(forecast, newdata, own, summary = mean, slack = 0.02,
                                      levels = c(0.05, 0.25, 0.5, 0.75, 0.95), tolerance = 1e-6) {
  forecasts <- forecast(newdata)
  expect_length(forecasts, nrow(newdata))
  expect_lt(calibration_excess(forecasts, newdata, levels), slack)

  agrees <- function(rows) {
    expect_equal(as.vector(summary(forecast(rows))), as.vector(own(rows)), tolerance = tolerance)
  }
  few <- newdata[1:12, ]
  agrees(few)
  moved <- replace(few, "x", rev(few$x))
  agrees(moved)
  expected <- quantiles_of(forecasts[1:12], levels)
  expect_false(isTRUE(all.equal(quantiles_of(forecast(moved), levels), expected)))

  follows <- function(rows, at) {
    expect_equal(quantiles_of(forecast(rows), levels), expected[at, , drop = FALSE])
  }
  shuffled <- sample(12L)
  follows(few[shuffled, rev(names(few))], shuffled)
  follows(few[7L, names(few) != "y", drop = FALSE], 7L)
  follows(replace(few, "x", replace(few$x, 2L, NA)), replace(1:12, 2L, NA))
  expect_equal(is.na(forecast(replace(few, "x", NA))), rep(TRUE, 12L))
  expect_length(forecast(few[0L, ]), 0L)
  expect_error(forecast(few[names(few) != "x"]), class = "recalibrate_error")
}

# The largest gap between a level and the share of PITs below it, less three standard errors. Each
# half of `x` is judged too, since forecasts that ignore their rows can be right on the whole.
calibration_excess <- function(forecasts, newdata, levels) {
  upper <- ppredictive(newdata$y, forecasts)
  lower <- ppredictive(newdata$y - 1e-6 * (1e-6 + abs(newdata$y)), forecasts)
  u <- lower + runif(length(upper)) * (upper - lower)
  u[is.na(u) & !is.na(forecasts)] <- 1
  max(vapply(c(list(u), split(u, newdata$x > median(newdata$x))), function(u) {
    gaps <- abs(colMeans(outer(u, levels, "<=")) - levels)
    max(gaps - 3 * sqrt(levels * (1 - levels) / length(u)))
  }, 1))
}

# Rows of a mixed model whose intercepts and slopes vary, with their linear predictor `eta`: `train`
# and `known` share their groups, and each row of `new` has a group of its own.
simulated_groups <- function(outcome, groups = 200L, size = 4L) {
  n <- groups * size
  rows <- simulated_predictors(3L * n)
  rows$id <- c(rep_len(seq_len(groups), 2L * n), groups + seq_len(n))
  effect <- function(sd) rnorm(groups + n, 0, sd)[rows$id]
  rows$eta <- 1 + effect(0.8) + (1 + effect(0.5)) * rows$x + log(rows$exposure)
  rows$y <- outcome(rows)
  split(rows, rep(c("train", "known", "new"), each = n))
}

# In new groups the mean is predict()'s times that of the log-normal effect, if `log_link`.
expect_conforming_mixed <- function(model, rows, covariance, log_link = TRUE, weighted = FALSE) {
  forecast <- function(new) {
    if (weighted) as_predictive(model, new, weights = new$exposure) else as_predictive(model, new)
  }
  own <- function(new) predict(model, new, type = "response", allow.new.levels = TRUE)
  expect_conforming_adapter(forecast, rows$known, own, slack = 0.03, tolerance = 1e-4)
  averaged <- function(new) {
    z <- cbind(1, new$x)
    own(new) * exp(log_link * rowSums((z %*% covariance) * z) / 2)
  }
  # Under the log link, the error in the estimates adds a term of the order of 1 / groups.
  tolerance <- if (log_link) 2 / length(unique(rows$train$id)) else 1e-4
  expect_conforming_adapter(forecast, rows$new, averaged, slack = 0.03, tolerance = tolerance)
}
