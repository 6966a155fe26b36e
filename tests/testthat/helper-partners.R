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
