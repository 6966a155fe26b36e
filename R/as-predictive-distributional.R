# nolint start: object_name_linter. It does not know these methods' generics.

# Reading the distributional package's vectors, which hold a list of parameters for each element.

#' @rdname as_predictive
#' @export
as_predictive.distribution <- function(x, ...) {
  # distributions3 and others use this class name too.
  if (!inherits(x, "vctrs_vctr")) abort_not_handled(show_type(x))
  check_no_dots(...)
  elements <- lapply(unclass(x), unclass)
  kinds <- vapply(unclass(x), distribution_kind, "", USE.NAMES = FALSE)
  rows <- unname(split(seq_along(kinds), kinds))
  pieces <- lapply(rows, function(at) {
    read_elements(class(.subset2(x, at[[1L]]))[[1L]], unname(elements[at]))
  })
  stats::setNames(combine_rows(c(list(no_forecasts()), pieces), rows, length(x)), names(x))
}

# For each class, the family here, and its parameters' names there.
distributional_families <- list(
  dist_normal = list("norm", c(mean = "mu", sd = "sigma")),
  dist_student_t = list("t", c(df = "df", location = "mu", scale = "sigma")),
  dist_logistic = list("logis", c(location = "l", scale = "s")),
  dist_lognormal = list("lnorm", c(meanlog = "mu", sdlog = "sigma")),
  dist_gamma = list("gamma", c(shape = "shape", rate = "rate")),
  dist_weibull = list("weibull", c(shape = "shape", scale = "scale")),
  dist_exponential = list("exp", c(rate = "rate")),
  dist_beta = list("beta", c(shape1 = "shape1", shape2 = "shape2")),
  dist_poisson = list("pois", c(lambda = "l")),
  dist_negbin = list("nbinom", c(size = "n", prob = "p")),
  dist_binomial = list("binom", c(size = "n", prob = "p")),
  dist_degenerate = list("point", c(location = "x"))
)

# Elements of one kind can be read together. Missing ones have none.
distribution_kind <- function(element) {
  if (is.null(element) || inherits(element, "dist_na")) return(NA_character_)
  class <- class(element)[[1L]]
  if (!is.null(element[["ncp"]])) abort_no_exact_form("non-central distributions")
  shape <- switch(class,
    dist_sample = length(element[["x"]]),
    dist_percentile = , dist_quantile = sprintf("%a", quantile_levels(element)),
    dist_mixture = vapply(element[["dist"]], distribution_kind, "")
  )
  paste(c(class, shape), collapse = " ")
}

quantile_levels <- function(element) {
  element[["quantile"]] %||% (element[["percentile"]] / 100)
}

read_elements <- function(class, elements) {
  switch(class,
    dist_predictive = do.call(c, lapply(elements, `[[`, "forecast")),
    dist_sample = predictive_draws(element_rows(elements, "x")),
    dist_percentile = , dist_quantile = read_percentiles(elements),
    dist_mixture = read_mixtures(elements),
    read_family(class, function(field) element_rows(elements, field))
  )
}

read_percentiles <- function(elements) {
  levels <- quantile_levels(elements[[1L]])
  if (any(levels %in% 0:1)) {
    abort(
      "`x` has percentiles at 0 or 100, which are bounds and not quantiles. Leave them out, or ",
      "give them as `lower` and `upper` in `predictive_quantiles()`."
    )
  }
  predictive_quantiles(element_rows(elements, "x"), levels)
}

# A matrix with a row for each element.
element_rows <- function(elements, field) {
  values <- lapply(elements, `[[`, field)
  if (NCOL(values[[1L]]) > 1L) abort_not_handled("a vector of multivariate distributions")
  matrix(unlist(values, use.names = FALSE), length(values), byrow = TRUE)
}

read_family <- function(class, read, mixing = NULL) {
  family <- distributional_families[[class]] %||% abort_no_exact_form(show_values(class))
  do.call(predictive, c(family[[1L]], lapply(family[[2L]], read), list(mixing = mixing)))
}

read_mixtures <- function(elements) {
  class <- unique(vapply(elements[[1L]][["dist"]], function(part) class(part)[[1L]], ""))
  if (length(class) > 1L) abort_no_exact_form("mixtures of different families")
  parts <- unlist(lapply(elements, `[[`, "dist"), recursive = FALSE)
  read <- function(field) matrix(element_rows(parts, field), length(elements), byrow = TRUE)
  read_family(class, read, element_rows(elements, "w"))
}

abort_no_exact_form <- function(what) {
  abort_not_handled(paste("a vector with", what), paste(
    "Take its quantiles, as in `probs <- 1:199 / 200;",
    "predictive_quantiles(do.call(rbind, quantile(x, probs)), probs)`."
  ))
}

# nolint end
