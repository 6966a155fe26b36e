# Draws and random variables from posterior.

#' @rdname as_predictive
#' @param na.rm For draws, a flag: are missing ones dropped? Draws from `posterior::weight_draws()`
#'   keep their weights: see [predictive_draws()].
#' @export
as_predictive.draws <- function(x, ..., variable = NULL, lower = -Inf, upper = Inf,
                                discrete = FALSE, na.rm = FALSE) {
  check_no_dots(...)
  need_package("posterior")
  draws <- posterior::as_draws_matrix(x)
  columns <- chosen_variables(posterior::variables(draws), variable)
  predictive_draws(
    unclass(draws)[, columns, drop = FALSE],
    draws_in = "rows", weights = stats::weights(draws), lower = lower, upper = upper,
    discrete = discrete, na.rm = na.rm
  )
}

#' @export
as_predictive.rvar <- function(x, ...) {
  check_own_class(x, "rvar")
  need_package("posterior")
  as_predictive(posterior::as_draws_matrix(x), ...)
}

chosen_variables <- function(names, variable) {
  stems <- sub("\\[.*", "", names)
  if (is.null(variable)) {
    if (!"lp__" %in% names) return(names)
    abort(
      "`x` holds a model's parameters, since it has `lp__`. Name the predictions in `variable`: ",
      "one of ", show_values(setdiff(stems, "lp__"), 10L), "."
    )
  }
  variable <- check_choices(variable, union(stems, names), "variable")
  unlist(lapply(variable, function(name) names[stems == name | names == name]))
}
