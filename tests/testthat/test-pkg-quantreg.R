skip_if_not_installed("quantreg")

test_that("quantile regressions give their own quantiles", {
  model <- quantreg::rq(stack.loss ~ Air.Flow, c(0.9, 0.15, 0.45), stackloss)
  new <- data.frame(Air.Flow = c(60, NA, 70))
  expect_equal(quantiles_of(as_predictive(model, new), model$tau), unname(predict(model, new)))
  expect_equal(qpredictive(0, as_predictive(model, new[1L, , drop = FALSE], lower = 0)), 0)
  expect_warning(as_predictive(model, data.frame(Air.Flow = -1e3)), "cross")
  single <- quantreg::rq(stack.loss ~ Air.Flow, 0.45, stackloss)
  expect_error(as_predictive(single, new), "one quantile", class = "recalibrate_error")
})

test_that("quantile regressions conform, and take nothing from outside `newdata`", {
  set.seed(1)
  rows <- transform(simulated_predictors(2500), y = rnorm(2500, 2 * x + (g == "b"), 2 + x))
  model <- quantreg::rq(y ~ x + g, c(0.05, 0.25, 0.5, 0.75, 0.95), rows[1:1500, ], method = "fn")
  expect_conforming_adapter(
    function(new) as_predictive(model, new), rows[-(1:1500), ], function(new) predict(model, new),
    function(x) quantile(x, model$tau)
  )
  model <- quantreg::rq(rows$y ~ rows$x, c(0.1, 0.9), method = "fn")
  expect_error(as_predictive(model, rows), "outside `newdata`", class = "recalibrate_error")
})
