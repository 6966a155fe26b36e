# What calibration_scan() sees of distributions.

#' @export
kind_scan.distribution <- function(data) {
  if (are_points(data)) {
    abort(
      "`x` holds point forecasts, which state no uncertainty to check. Give them a spread with ",
      "`recalibrate()`, and scan the result on other rows."
    )
  }
  data <- with_scores(data)
  lower <- stats::pnorm(data$z)
  upper <- stats::pnorm(data$upper %||% data$z)
  below <- function(p) ifelse(upper > lower, clamp((p - lower) / (upper - lower), 0, 1), lower <= p)
  own <- shift_and_spread(lower, upper)
  exact <- is.null(data$upper)
  list(
    # Ranks keep their power where an overall fault piles the PITs up at 0 or 1.
    relative = if (exact) shift_and_spread(weighted_ranks(data$z, data$weights)) else own,
    blocks = rep(1L, length(lower)), alike = exact, absolute = sweep(own, 2L, c(0, 0.5)),
    faults = rbind(c("too high", "too low"), c("too wide", "too narrow")),
    observed = cbind(1 - below(0.5), below(0.95) - below(0.05)),
    stated = matrix(c(0.5, 0.9), length(lower), 2L, byrow = TRUE),
    measures = c("Outcomes above the median", "Outcomes in the 90% interval")
  )
}

# The means of 2u - 1 and of its size, for u uniform from `lower` to `upper`.
shift_and_spread <- function(lower, upper = lower) {
  a <- 2 * lower - 1
  b <- 2 * upper - 1
  cbind((a + b) / 2, ifelse(a < 0 & b > 0, (a^2 + b^2) / (2 * (b - a)), abs(a + b) / 2))
}
