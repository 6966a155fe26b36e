# Finding in new rows what a fit was made from. Its `source` may hold
#
#   x, by, covariates   named lists of terms: see read-formula.R
#   points              TRUE if plain numbers are point predictions
#   complement          TRUE if the event is the first of the model's two classes
#   members             for a pool, the source of each forecast

# The fit, with what it needs to run the model and to find its columns. A model cannot be
# checksummed, so both lie outside the fit's own fields.
with_source <- function(fit, given) {
  fields <- c("x", "by", "covariates", "points", "complement", "members")
  source <- Filter(length, given$source[fields])
  if (length(source)) fit$source <- source
  model <- given[["model"]]
  if (!is_forecast_list(model)) {
    fit$model <- self_contained(model)
  } else if (!all(vapply(model, is.null, NA))) {
    fit$model <- lapply(model, self_contained)
  }
  fit
}

# The predictions in `newdata`, as the vector call would be given them.
new_predictions <- function(newdata, fit, env, source = fit[["source"]], model = fit[["model"]]) {
  if (is.data.frame(newdata) && !is_other_forecast(newdata)) {
    if (!is.null(model) && !all(is_pred_column(names(newdata)))) {
      return(tryCatch(
        event_chances(model_predictions(model, as.data.frame(newdata)), source),
        recalibrate_no_rows = function(error) missing_predictions(fit, nrow(newdata))
      ))
    }
    if (!is.null(source[["x"]])) {
      check_new_columns(source$x, newdata, "predictions")
      newdata <- prediction_value(source$x[[1L]], newdata, env)
    } else {
      newdata <- newdata[prediction_columns(fit, newdata) %||% seq_along(newdata)]
    }
  }
  if (isTRUE(fit[["source"]]$points) && is_plain_numbers(drop_to_vector(newdata))) {
    return(point_forecasts(newdata))
  }
  own_forecasts(newdata)
}

# A model that can predict no row cannot show what shape its predictions have, but the fit knows.
missing_predictions <- function(fit, n) {
  classes <- fit$spec[["classes"]]
  if (length(classes)) return(matrix(NA_real_, n, length(classes), dimnames = list(NULL, classes)))
  missing <- rep(NA_real_, n)
  if ("input" %in% kind_traits(fit$task)$arguments) missing else point_forecasts(missing)
}

# The workspace may still hold the old rows' values, so only functions may come from there.
check_new_columns <- function(terms, newdata, role) {
  absent <- setdiff(term_columns(terms), names(newdata))
  if (length(absent)) abort_no_columns(absent, newdata, paste0("For the ", role, ", `newdata` has"))
}

# predict()'s `by` or `covariates`: as given in its `frame`, or else the columns of `newdata` that
# the fit knows by `names`.
new_columns <- function(arg, names, newdata, fit, frame, env) {
  rows <- if (is.data.frame(newdata)) as.data.frame(newdata)
  given <- read_argument(arg, frame, list(rows = rows, env = env), character())$value
  if (!is.null(given) || is.null(rows) || is.null(names)) return(given)
  terms <- fit[["source"]][[arg]][names] %||% column_terms(names)
  # A bare vector of groups had no name to look for.
  if (identical(names, "group") && !all(term_columns(terms) %in% names(rows))) return(NULL)
  check_new_columns(terms, rows, if (arg == "by") "groups" else arg)
  argument_value(lapply(terms, term_value, rows, env), arg)
}

# For a fit to vectors: the columns of a data frame that hold its kind of predictions, or NULL.
prediction_columns <- function(fit, table) {
  if (length(table) == 1L) return(names(table))
  found <- Find(any, c(kind_find_columns(fit, table), list(names(table) == ".pred")))
  if (is.null(found)) return(NULL)
  # A column for a class that the fit never saw is a fault, which the kind explains.
  stray <- is_pred_column(names(table)) & !found & names(table) != ".pred_class"
  wanted <- length(fit$spec$classes)
  if (sum(found) == max(wanted, 1L) && !(wanted && any(stray))) names(table)[found]
}

# A line for print().
describe_source <- function(fit) {
  if (!is.null(fit$spec[["pool"]])) return(NULL)
  if (!is.null(fit[["model"]])) {
    return(paste0("Predictions: from the ", class(fit[["model"]])[[1L]], " model that it holds"))
  }
  terms <- fit[["source"]][["x"]]
  if (is.null(terms)) return(NULL)
  shown <- if (is.call(terms[[1L]])) names(terms) else terms[[1L]]
  paste("Predictions:", toString(encodeString(shown)))
}

# The members' predictions in `newdata`, by name.
new_members <- function(newdata, fit, env) {
  names <- fit$spec$pool$listed
  if (!is_forecast_list(newdata) && !is.data.frame(newdata)) {
    abort("`newdata` must be a named list or a data frame, with ", show_values(names), ".")
  }
  sources <- fit[["source"]][["members"]]
  from_rows <- is.data.frame(newdata) && !is.null(sources)
  odd <- if (!from_rows) setdiff(names, names(newdata))
  if (length(odd)) {
    abort(
      "`newdata` lacks the pool's ", show_values(odd), ". Members are matched by name; give `NA` ",
      "forecasts for one that has none."
    )
  }
  members <- lapply(stats::setNames(nm = names), function(name) {
    if (!from_rows) return(new_predictions(newdata[[name]], fit, env, NULL, NULL))
    new_predictions(newdata, fit, env, sources[[name]], fit[["model"]][[name]])
  })
  absent <- vapply(members, function(x) is.logical(x) && all(is.na(x)), NA)
  if (all(absent)) abort("`newdata` has no forecast from any of the pool's members.")
  present <- members[[which.min(absent)]]
  members[absent] <- list(slice(present, rep(NA_integer_, NROW(present))))
  members
}
