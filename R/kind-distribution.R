# Forecasts of a number, or their PITs. Besides `x` and `y`, `data` may hold the PITs on the normal
# scale: `z`, and `upper` if any is an interval.

#' @export
kind_of_prediction.predictive <- function(x, y, about) {
  "distribution"
}

#' @export
kind_of_prediction.pit_values <- function(x, y, about) {
  "distribution"
}

#' @export
kind_traits.distribution <- function(kind) {
  list(
    title = "predictive distributions", table_input = new_pits, views = "distribution",
    options = list(
      error = c("points", "norm"), curve = c("points", "type"),
      report = c("levels", "points", "norm"), timeline = "level"
    ),
    curve_style = distribution_curve_style(), subject = "forecasts",
    estimators = paste(
      "The slope came from a linear regression on the forecasts' means, and the p-value from an",
      "Anderson-Darling test of the probability integral transforms, joined to one of their trend"
    )
  )
}

# If any forecast is made of quantiles, all get a weighted interval score: at their own levels, or
# else at `spec$scored_levels`.
#' @export
kind_align.distribution <- function(sets) {
  if (!all(vapply(sets, has_forecasts, NA))) return(sets)
  forms <- unlist(lapply(sets, function(data) forecast_blocks(data$x)), recursive = FALSE)
  levels <- unique(lapply(Filter(has_quantiles, forms), given_levels))
  if (!length(levels)) return(sets)
  shared <- Reduce(intersect, levels)
  lapply(sets, function(data) {
    data$spec$scored_levels <- if (length(shared)) shared else sort(unique(unlist(levels)))
    data
  })
}

has_quantiles <- function(form) {
  identical(form$spec[["source"]], "quantiles") || any(vapply(form$parts, has_quantiles, NA))
}

#' @export
kind_methods.distribution <- function(kind) {
  list(
    auto = with_local_candidate(auto_distribution_method(), local_distribution_repair()),
    none = unchanged_method(),
    temperature = temperature_method(),
    isotonic = isotonic_map_method(),
    affine = affine_method(),
    spline = spline_map_method(),
    conformal = conformal_method(),
    emos = emos_method(),
    idr = idr_method(),
    local = local_method(unchanged_method(), local_distribution_repair())
  )
}

#' @export
kind_read.distribution <- function(kind, x, y, about) {
  read_distributions(x, y)
}

#' @export
kind_prepare.distribution <- function(data, scoring = FALSE) {
  if (scoring || !(has_forecasts(data) || !is.null(attr(data$x, "z")))) data else with_scores(data)
}

#' @export
kind_read_new.distribution <- function(fit, newdata) {
  check_distributions(drop_to_vector(newdata), "newdata")
}

#' @export
kind_find_columns.distribution <- function(fit, table) {
  lapply(c("predictive", "pit_values"), function(class) {
    vapply(table, inherits, NA, class) & names(table) != ".calibrated"
  })
}

check_distributions <- function(x, arg) {
  if (inherits(x, "pit_values")) return(check_pits(x))
  forecast_positions(check_predictive(x, arg))
  x
}

read_distributions <- function(x, y, ...) {
  x <- check_distributions(drop_to_vector(x), "x")
  if (inherits(x, "pit_values")) {
    if (!is.null(y)) {
      abort(
        "`y` is not used with `pit_values`: leave it out, and name what follows, as `method =`."
      )
    }
    return(list(x = x, spec = list()))
  }
  if (is.null(y)) abort("`y` is missing: give the outcomes that the forecasts were about.")
  refuse_censoring(x, y)
  y <- check_parameter(as_numbers(y, "y"), "y", parameter("real"))
  if (length(x) == 1L) x <- rep(x, length(y))
  check_same_rows(length(y), length(x), "y")
  list(x = x, y = onto_scaled_counts(x, check_counts(x, y)), spec = list())
}

# Outcomes of counts are whole, but for the last digits that arithmetic may leave.
check_counts <- function(x, y) {
  if (!any(has_trait(x, "counts")) || identical(y, floor(y))) return(y)
  is_count <- function(form, rows, y) rep(form_traits(form)[["counts"]], length(rows))
  counts <- over_forecasts(x, is_count, 0) > 0
  refuse_values(
    y, counts & abs(y - round(y)) > 1e-9 * pmax(abs(y), 1), "y", "whole, as `x` forecasts counts",
    "For rates or averages, use a continuous forecast."
  )
  replace(y, which(counts), round(y[which(counts)]))
}

has_forecasts <- function(data) {
  inherits(data$x, "predictive")
}

with_scores <- function(data) {
  if (!is.null(data$z)) return(data)
  pits <- if (has_forecasts(data)) forecast_pits(data$x, data$y) else pit_scores(data$x)
  data$z <- pits$z
  data$upper <- pits$upper
  data
}

# The same outcomes, under the predictions `x`.
with_predictions <- function(data, x) {
  with_scores(list(x = x, y = data$y, weights = data$weights))
}

are_points <- function(data) {
  is_point <- function(form) {
    if (length(form$parts)) all(vapply(form$parts, is_point, NA)) else is_point_family(form)
  }
  has_forecasts(data) && all(vapply(forecast_blocks(data$x), is_point, NA))
}

check_method_suits <- function(data, method, points) {
  if ("forecasts" %in% method$needs && !has_forecasts(data)) {
    abort(
      "Method \"", method$name, "\" needs the forecasts in `x` and the outcomes in `y`, not PITs."
    )
  }
  if ("forecasts" %in% method$needs) refuse_scaled_counts(data$x)
  if (points && !"points" %in% method$takes) {
    abort(
      "Point forecasts have no spread for \"", method$name, "\" to mend. Use one of ",
      methods_taking(data$task, "points"), "."
    )
  }
  if (!points && !"impossible outcomes" %in% method$takes) warn_impossible(count_impossible(data))
}

#' @export
kind_prepare_fit.distribution <- function(data, method) {
  points <- are_points(data)
  check_method_suits(data, method, points)
  if (!"far outcomes" %in% method$takes) data <- without_far_outcomes(data)
  # Maps need only the PITs, which are several times quicker to split into many groups.
  only_maps <- !points && !length(method$needs) && !"design" %in% method$takes
  if (only_maps && has_forecasts(data) && NROW(data$spec$groups) > 50L) data$x <- pits_from_z(data)
  data
}

# The PITs as likelihoods take them: `z`, `upper`, `weights`, and the `range` of their finite ends.
# A PIT of 0 or 1 becomes the interval beyond all others, and an interval too narrow to compute
# with becomes a point.
censor_pits <- function(data) {
  data <- with_scores(data)
  edge <- abs(stats::qnorm(1 / (total_weight(data) + 1)))
  c(.Call(ffi_censor_pits, data$z, data$upper, edge), list(weights = data$weights))
}

# A method whose model holds a `map`, or nothing for no change.
map_method <- function(fit, label, ...) {
  method_row(fit, apply_map_model, label, ..., is_map = function(model) TRUE)
}

apply_map_model <- function(model, x) {
  if (is.null(model[["map"]])) x else apply_map(model$map, x)
}

check_not_pits <- function(x) {
  if (inherits(x, "predictive")) return(x)
  abort(
    "`newdata` must be forecasts, not PITs: this fit uses their centre and spread. For a fit ",
    "that maps PITs, use method \"spline\", or give `recalibrate()` the `pit_values()`."
  )
}

# Replaces each block of `x` by `build(form, features)`, for methods that need more than PITs.
rebuild_forecasts <- function(x, build) {
  refuse_scaled_counts(x)
  update_forms(check_not_pits(x), function(form) {
    rows <- seq_len(form_size(form))
    build(form, c(form_features(form, rows), form_limits(form, rows)))
  })
}

count_impossible <- function(data) {
  if (is.null(data$z)) {
    scan <- scan_numbers(data$x)
    return(if (scan$min > 0 && scan$max < 1) 0 else sum(data$x == 0 | data$x == 1))
  }
  if (all(is.finite(unlist(scan_numbers(data$z))))) return(0)
  sum(is.infinite(data$z) & data$z == (data$upper %||% data$z), na.rm = TRUE)
}

warn_impossible <- function(count) {
  if (count == 0) return(invisible())
  warn(
    count_of(count, "outcome has", "outcomes have"), " a PIT of exactly 0 or 1, or ",
    "no chance under the forecast. Fits treat these as censored, and their log score is Inf. ",
    "Check the outcomes and the forecasts' bounds."
  )
}
