# Forecasts of a number, or their PITs. Besides `x` and `y`, `data` may hold the PITs on the normal
# scale: `z`, and `upper` if any is an interval.

distribution_task <- function() {
  list(
    title = "predictive distributions",
    read = read_distributions,
    prepare = function(data) {
      if (has_forecasts(data) || !is.null(attr(data$x, "z"))) with_scores(data) else data
    },
    check_fit_data = check_distribution_data,
    describe = function(spec) character(),
    read_new = function(newdata, spec) check_distributions(drop_to_vector(newdata), "newdata"),
    deliver = function(x, newdata, spec) `names<-`(x, names(drop_to_vector(newdata))),
    sketch = sketch_distributions,
    sketch_curves = pit_sketch_curves,
    views = distribution_views,
    error = distribution_error,
    curve = distribution_curve,
    curve_style = distribution_curve_style(),
    report = distribution_report
  )
}

check_distributions <- function(x, arg) {
  if (inherits(x, "pit_values")) return(check_pits(x))
  forecast_positions(check_predictive(x, arg))
  x
}

read_distributions <- function(x, y, event, input) {
  if (!is.null(event) || !is.null(input)) {
    abort("`event` and `input` are for classifiers, but `x` holds distributions. Leave them out.")
  }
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
  y <- check_parameter(as_numbers(y, "y"), "y", parameter("real"))
  if (length(x) == 1L) x <- rep(x, length(y))
  check_same_rows(length(y), length(x), "y")
  list(x = x, y = y, spec = list())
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
    if (form$kind %in% c("bounded", "mapped")) return(is_point(form$parts[[1L]]))
    identical(form$spec$family, "point") && is.null(form$data$mixing)
  }
  has_forecasts(data) && all(vapply(forecast_blocks(data$x), is_point, NA))
}

check_distribution_data <- function(data, method) {
  if (method %in% c("emos", "idr") && !has_forecasts(data)) {
    abort("Method \"", method, "\" needs the forecasts in `x` and the outcomes in `y`, not PITs.")
  }
  if (method %in% c("none", "emos", "idr")) return(invisible())
  if (!are_points(data)) return(warn_impossible(count_impossible(data)))
  if (method != "auto") {
    abort(
      "Point forecasts have no spread for \"", method,
      "\" to mend. Use \"emos\", \"idr\" or \"auto\"."
    )
  }
}

# The PITs as likelihoods take them: `z`, `upper`, `weights`, and the `range` of their finite ends.
# A PIT of 0 or 1 becomes the interval beyond all others, and an interval too narrow to compute
# with becomes a point.
censor_pits <- function(data) {
  data <- with_scores(data)
  edge <- abs(stats::qnorm(1 / (total_weight(data) + 1)))
  c(.Call(ffi_censor_pits, data$z, data$upper, edge), list(weights = data$weights))
}

# A model holds any of `map`, `emos` and `idr`; a blend of them also holds their `weights`, and
# perhaps a map `then` that follows it.
is_map_model <- function(model) {
  is.null(model[["emos"]]) && is.null(model[["idr"]])
}

apply_distribution_model <- function(model, x) {
  if (is_map_model(model)) return(if (is.null(model[["map"]])) x else apply_map(model$map, x))
  if (!inherits(x, "predictive")) {
    abort(
      "`newdata` must be forecasts, not PITs: this fit uses their centre and spread. For a fit ",
      "that maps PITs, use method \"spline\", or give `recalibrate()` the `pit_values()`."
    )
  }
  if (is.null(model$weights) && !is.null(model$idr)) warn_extrapolation(model$idr, x)
  update_forms(x, function(form) map_form(rebuild_form(model, form), model$then))
}

rebuild_form <- function(model, form) {
  rows <- seq_len(form_size(form))
  features <- c(form_features(form, rows), form_limits(form, rows))
  if (!is.null(model$weights)) return(blend_models(model, form, features))
  latent <- if (is.null(model$idr)) {
    emos_forecast(model$emos, features)
  } else {
    idr_forecast(model$idr, features)
  }
  within_limits(latent, features, features$counts, model$emos$floor)
}

# `floor` is a lower bound that the outcomes showed and the forecasts did not state.
within_limits <- function(form, limits, counts, floor = NULL) {
  if (counts && !is.null(floor)) floor <- floor(floor)
  lower <- pmin(pmax(limits$lower, floor %||% -Inf), limits$upper)
  constrain_form(form, lower, limits$upper, counts)
}

sketch_distributions <- function(data, after) {
  levels <- even_levels(100L)
  curves <- list(
    before = pit_cdf(data, levels), after = pit_cdf(with_predictions(data, after), levels)
  )
  c(curves, list(
    error = vapply(curves, function(observed) gap_norm(observed - levels, "squared"), 1),
    whole = has_whole_weights(data)
  ))
}

# What "auto" delivers when its `model` holds EMOS or IDR.
blend_models <- function(model, form, features) {
  weights <- model$weights[model$weights > 0]
  # Counts are rounded once, at the end.
  parts <- lapply(names(weights), function(part) {
    switch(part,
      map = spread_counts(map_form(form, model[["map"]])),
      emos = within_limits(emos_forecast(model$emos, features), features, FALSE, model$emos$floor),
      idr = {
        levels <- seq_len(49L) / 50
        quantiles <- idr_quantiles(model$idr, features, levels)
        within_limits(new_quantiles_form(quantiles, levels, "idr"), features, FALSE)
      }
    )
  })
  constrain_form(new_blend_form(parts, weights), -Inf, Inf, features$counts)
}
