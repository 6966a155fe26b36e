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
