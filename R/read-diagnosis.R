# A diagnostic's call, run for each horizon and imputed data set.

# `judge(sets)` gives a verb's result for the forecasts of one horizon and data set, and
# `pool(results)` makes one of those for several imputed sets.
diagnose_call <- function(given, na.rm, pool, judge) {
  results <- once_each(lapply(at_each_horizon(given), function(given) {
    each <- lapply_with_progress(imputed_sets(given), function(given) {
      judge(read_given(given, read_forecasts, na.rm))
    })
    if (length(each) > 1L) pool(each) else each[[1L]]
  }))
  result <- stack_horizons(results, given$about[["horizon"]])
  if (!has_group_columns(given$about[["by"]])) return(structure(result, variable = given$variable))
  keys <- names(given$about$by)
  if (is.null(given$source[["by"]]) || "group" %in% names(result)) return(result)
  group <- if (length(keys) == 1L) result[[keys]] else group_names(as.list(result)[keys])
  insert_column(result, "group", group, max(match(keys, names(result))))
}

insert_column <- function(table, name, values, after) {
  columns <- append(as.list(table), stats::setNames(list(values), name), after)
  `attributes<-`(columns, replace(attributes(table), "names", list(names(columns))))
}

# The call for each of several horizons. Plain risks have a column for each.
at_each_horizon <- function(given) {
  horizons <- given$about[["horizon"]]
  if (!is.numeric(horizons) || length(horizons) < 2L) return(list(given))
  refuse_values(horizons, duplicated(horizons), "horizon", "distinct")
  risks_at <- function(x, i) {
    if (is_forecast_list(x)) return(lapply(x, risks_at, i))
    if (inherits(drop_to_vector(x), "predictive")) return(x)
    if (NCOL(x) != length(horizons) || length(dim(x)) != 2L) {
      abort(
        "`horizon` has ", length(horizons), " times, so `x` must be survival curves, or risks ",
        "with a column for each time."
      )
    }
    x[, i]
  }
  lapply(seq_along(horizons), function(i) {
    given$about$horizon <- horizons[[i]]
    replace(given, "x", list(risks_at(given$x, i)))
  })
}

stack_horizons <- function(results, horizons) {
  if (length(results) == 1L) return(results[[1L]])
  if ("horizon" %in% names(results[[1L]])) {
    abort("`by` has a column `horizon`, a name that the result needs. Rename it.")
  }
  do.call(rbind, Map(function(result, horizon) {
    after <- length(intersect("forecast", names(result)))
    result <- insert_column(result, "horizon", rep(horizon, nrow(result)), after)
    attr(result, "subject")$horizon <- NULL
    structure(result, groups = c("horizon", attr(result, "groups")))
  }, results, unname(horizons)))
}
