# The conformal map: each quantile is an order statistic of the past PITs, or infinite.
#
# An interval PIT is ranked by its midpoint. Any point inside it has the outcome as its quantile, so
# the guarantee holds on both sides, and the midpoint is less conservative than the ends.

fit_conformal_map <- function(data) {
  if (!has_whole_weights(data)) {
    abort(
      "Method \"conformal\" counts rows, so `weights` must be whole numbers, as frequencies. ",
      "Give counts, or leave `weights` out."
    )
  }
  if (are_points(data)) return(fit_conformal_residuals(data))
  data <- with_scores(data)
  pits <- tally_values(
    z_midway(data$z, data$upper), if (!is.null(data$weights)) round(data$weights)
  )
  list(map = list(kind = "conformal", knots = pits$value, ranks = pits$cumulative))
}

# A point has no PIT, so its residual is ranked, as the z of a normal forecast whose sd is `unit`.
fit_conformal_residuals <- function(data) {
  residuals <- data$y - forecast_features(data$x)$centre
  unit <- max(typical_size(abs(residuals), data$weights), 1 / max_value)
  c(fit_conformal_map(list(z = residuals / unit, weights = data$weights)), list(unit = unit))
}

apply_conformal <- function(model, x) {
  if (is.null(model[["unit"]])) return(apply_map(model$map, x))
  rebuild_forecasts(x, function(form, features) {
    normal <- list(mean = features$centre, sd = rep(model$unit, length(features$centre)))
    mapped <- map_form(new_form("family", normal, list(family = "norm")), model$map)
    within_limits(mapped, features, features$counts)
  })
}

conformal_method <- function() {
  method_row(
    fit_conformal_map, apply_conformal, "order statistics, with guaranteed coverage",
    takes = c("points", "far outcomes"), is_map = function(model) is.null(model[["unit"]]),
    describe = function(model) {
      widest <- floor(1e4 * max(1 - 2 / conformal_size(model$map), 0)) / 100
      paste0("Central intervals are finite up to ", widest, "%")
    }
  )
}
