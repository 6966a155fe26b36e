# Plain numbers that pin down a fit's predictions, or a forecast vector.
fixture_numbers <- function(x) {
  if (!inherits(x, "predictive")) return(if (is.data.frame(x)) as.matrix(x) else unclass(x)[])
  cbind(
    quantile(x, c(0.013, 0.31, 0.52, 0.93)), ppredictive(4, x), dpredictive(4, x), mean(x),
    deparse.level = 0L
  )
}
