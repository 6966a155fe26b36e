# The scoring rules for forecasts of a number.

#' @export
kind_rules.distribution <- function(kind) {
  list(
    crps = crps_loss, log = density_log_loss, pinball = quantile_loss,
    wis = function(data, probs = NULL) 2 * quantile_loss(data, probs)
  )
}

check_scorable <- function(data) {
  if (!has_forecasts(data)) abort("PITs have no score: give the forecasts in `x`, and `y`.")
  data$x
}

density_log_loss <- function(data) {
  loss <- -over_forecasts(check_scorable(data), known_log_density, data$y)
  # A density that is infinite on its bound gives a PIT of 0 or 1 there.
  if (scan_numbers(loss)$min > -Inf) loss else replace(loss, loss == -Inf, Inf)
}

crps_loss <- function(data) {
  over_forecasts(check_scorable(data), known_crps, data$y)
}

quantile_loss <- function(data, probs = NULL) {
  if (!is.null(probs)) probs <- check_levels(probs, "probs")
  shared <- data$spec[["scored_levels"]]
  over_forecasts(check_scorable(data), function(form, rows, y) {
    levels <- probs %||% if (is.null(shared) || has_quantiles(form)) given_levels(form)
    if (!length(levels)) levels <- shared
    if (!length(levels)) {
      abort(
        "`probs` is missing: these forecasts have no levels of their own. Give the levels to ",
        "score, such as `probs = c(0.05, 0.5, 0.95)`."
      )
    }
    loss <- 0
    for (level in levels) {
      miss <- y - known_quantile(form, rows, rep(stats::qnorm(level), length(rows)))
      loss <- loss + miss * (level - (miss < 0))
    }
    loss / length(levels)
  }, data$y)
}

# The levels of the quantiles or draws that a form was made from, even if it has been repaired
# since. Of several parts, those that all which have any share.
given_levels <- function(form) {
  form_levels(form)$levels %||%
    Reduce(intersect, Filter(Negate(is.null), lapply(form$parts, given_levels)))
}
