# Recipes for forecast vectors and PITs: making them, asking them, and handling them as vectors.

family_parameters <- function(family, n, unit) {
  within_range <- function(x) pmax(pmin(x * unit, 1e300), -1e300)
  place <- function() with_missing(within_range(reals(n)))
  spread <- function() pmax(within_range(scales(n)), 1e-300)
  switch(family,
    norm = list(mean = place(), sd = spread()),
    t = list(df = spice(shapes(n), Inf), location = place(), scale = spread()),
    logis = list(location = place(), scale = spread()),
    lnorm = list(meanlog = reals(n), sdlog = scales(n)),
    gamma = c(list(shape = shapes(n)), pick(list(rate = spread()), list(scale = spread()))),
    weibull = list(shape = shapes(n), scale = spread()),
    exp = list(rate = spread()),
    beta = list(shape1 = shapes(n), shape2 = shapes(n)),
    pois = list(lambda = spice(counts(n), c(5e-324, 1e-17))),
    nbinom = c(list(size = shapes(n)), pick(list(mu = counts(n)), list(prob = chances(n)))),
    binom = list(size = counts(n), prob = chances(n)),
    point = list(location = place())
  )
}

bounds <- function(unit) {
  some(lower = spice(0, extreme_reals), upper = spice(ceiling(3 * unit), extreme_reals), .p = 0.15)
}

family_forecasts <- function(n, unit) {
  family <- pick(
    "norm", "norm", "t", "logis", "lnorm", "gamma", "weibull", "exp", "beta", "pois", "nbinom",
    "binom", "point"
  )
  parts <- if (chance(0.15)) 2L else 1L
  args <- family_parameters(family, n * parts, unit)
  if (parts > 1L) {
    share <- chances(n)
    args <- c(lapply(args, matrix, n, parts), list(mixing = cbind(share, 1 - share)))
  }
  options <- c(bounds(unit), some(discrete = TRUE, .p = 0.1))
  made <- build("predictive", c(list(family), args, options), valid_forecasts)
  if (length(made)) reach(paste("form", family))
  made
}

sampled_forecasts <- function(n, unit) {
  size <- pick(2L, 3L, 9L)
  values <- with_missing(matrix(pick(reals(n * size) * unit, counts(n * size)), n, size))
  options <- c(bounds(unit), some(discrete = TRUE))
  if (chance(0.5)) {
    args <- pick(list(values), list(t(values), draws_in = "rows"), list(as.data.frame(values)))
    weights <- some(weights = spice(stats::rexp(size), c(0, 1e-300, 1e300, NA)), na.rm = TRUE)
    options <- c(options, weights)
    return(build("predictive_draws", c(args, options), valid_forecasts))
  }
  probs <- stats::runif(size)
  probs[[1L]] <- spice(probs[[1L]], extreme_chances)
  build("predictive_quantiles", c(list(values, probs), options), valid_forecasts)
}

# The forecasts after as many of `times` transformations as they allow.
transform_randomly <- function(x, times) {
  for (i in seq_len(times)) {
    numbers <- with_missing(pick(reals(1L), reals(length(x)), 2, -1, 3, 0.5))
    call <- pick(
      list(pick("exp", "expm1", "log", "log2", "log10", "log1p", "sqrt", "-"), list(x)),
      list(pick("+", "-", "*", "/", "^"), pick(list(x, numbers), list(numbers, x))),
      list(pick("+", "*", "^", "log"), list(x, numbers))
    )
    x <- attempt(call[[1L]], call[[2L]], valid_forecasts, "predictive", 0) %||% x
  }
  reach(c("Math.predictive", "Ops.predictive"))
  x
}

make_forecasts <- function(n, unit = units_of_measure()) {
  one_kind <- function() {
    pick(family_forecasts(n, unit), family_forecasts(n, unit), sampled_forecasts(n, unit))
  }
  x <- one_kind()
  if (!is.null(x) && chance(0.2)) x <- transform_randomly(x, pick(1L, 1L, 3L))
  if (is.null(x) || chance(0.85)) return(x)
  both <- c(x, one_kind())
  both[sample.int(length(both), n)]
}

form_kinds <- function(forms) {
  unlist(lapply(forms, function(form) c(form$kind, form_kinds(form$parts))))
}

ask_forecasts <- function(x) {
  if (length(x)) reach(paste("form", form_kinds(attr(x, "blocks"))))
  n <- length(x)
  outcomes <- function() {
    with_missing(spice(pick(reals(n), counts(n), chances(n)), c(extreme_doubles, Inf, -Inf)))
  }
  ask <- function(fn, valid, ...) attempt(fn, list(x, ...), valid, "predictive", 0.25)
  for (i in 1:3) {
    tail <- some(lower.tail = FALSE)
    levels <- pick(list(chances(n), x), list(-abs(outcomes()), x, log.p = TRUE))
    attempt("dpredictive", c(list(outcomes(), x), some(log = TRUE)), valid_density)
    attempt("ppredictive", c(list(outcomes(), x), tail, some(log.p = TRUE)), valid_probability)
    attempt("qpredictive", c(levels, tail), valid_paired)
  }
  attempt("rpredictive", list(n, x), function(answer, args) {
    valid_paired(answer, list(numeric(args[[1L]]), args[[2L]]))
  })
  # Quantiles are searched for to 2e-15 in level, so levels one bit apart have no order.
  probs <- c(setdiff(extreme_chances, 0.5 + 2^-53), stats::runif(4L))
  ask("quantile", valid_quantiles, probs = probs)
  ask("median", valid_each)
  ask("simulate", valid_each, nsim = pick(0L, 1L, 3L), seed = 1L)
  ask("confint", valid_intervals, level = chances(1L))
  attempt("mean", list(x[seq_len(min(n, 3L))]), valid_mean, "predictive", 0.25)
}

# What forecasts and PITs share: base R's generics for vectors.
handle_vector <- function(x, valid) {
  class <- class(x)[[1L]]
  n <- length(x)
  handle <- function(fn, ..., check = valid) attempt(fn, list(x, ...), check, class, 0.7)
  index <- function() pick(sample.int(n), -1L, c(NA, n + 2L), stats::runif(n) < 0.5, 0L, "a")
  handle("[", index())
  handle("[<-", index(), value = x[1L])
  handle("[[<-", pick(1L, n + 2L), value = x[1L])
  handle("c", pick(x, NA, NULL))
  handle("rep", pick(0L, 2L))
  handle("format", digits = pick(1L, 22L), check = valid_text)
  handle("print", max = pick(0L, 3L), check = function(answer, args) NULL)
  handle("anyNA", check = function(answer, args) stopifnot(isTRUE(answer) || isFALSE(answer)))
  if (chance(0.3)) use_as_column(x, valid)
  handle("as.data.frame", nm = "x", check = function(answer, args) stopifnot(length(answer) == 1L))
}

handle_forecasts <- function(x) {
  handle <- function(fn, valid, ...) attempt(fn, list(x, ...), valid, "predictive", 0.6)
  same_length <- function(answer, args) stopifnot(length(answer) == length(args[[1L]]))
  handle("[[", valid_forecasts, 1L)
  handle("length<-", valid_forecasts, value = pick(0L, 4L))
  handle("unique", valid_forecasts)
  handle("duplicated", same_length)
  handle("as.character", valid_text)
  handle("str", function(answer, args) NULL)
  summary <- handle("summary", function(answer, args) stopifnot(length(answer) >= 6L))
  for (fn in c("print", "format")[!is.null(summary)]) {
    attempt(fn, list(summary), class = "summary_predictive", spoiling = 0)
  }
  for (fn in c("is.finite", "is.infinite", if (getRversion() >= "4.2.0") "mtfrm")) {
    handle(fn, same_length)
  }
  attempt("all.equal", list(x, x), function(answer, args) stopifnot(answer), "predictive", 0)
  attempt("waldo::compare_proxy", list(x), class = "predictive", spoiling = 0)
  handle("is.numeric", function(answer, args) stopifnot(isFALSE(answer)))
  attempt("as.list", list(x[seq_len(min(length(x), 3L))]), same_length, "predictive")
  refused <- function(answer, args) stop("forecasts passed for numbers")
  fn <- pick(
    "as.double", "as.integer", "as.logical", "as.complex", "as.vector", "xtfrm", "diff", "cbind",
    "rbind"
  )
  handle(fn, refused)
  attempt(pick("max", "Re", "abs", "!"), list(x), refused, "predictive")
  reach(c("Summary.predictive", "Complex.predictive"))
}

plot_forecasts <- function(x) {
  n <- length(x)
  options <- some(
    y = with_missing(reals(n)), type = pick("density", "fan", "survival"), levels = chances(2L),
    at = pick(reals(n), .Date(counts(n)))
  )
  attempt("plot", c(list(x), options), class = "predictive")
  if (chance(0.2)) attempt("ggplot2::autoplot", c(list(x), options), valid_ggplot, "predictive")
}

forecast_episode <- function() {
  x <- make_forecasts(min(row_count(), 12L))
  if (is.null(x)) return()
  ask_forecasts(x)
  if (chance(0.4)) handle_vector(x, valid_forecasts)
  if (chance(0.3)) handle_forecasts(x)
  if (chance(0.3)) export_forecasts(x)
  if (chance(0.2)) plot_forecasts(x)
}

# Outcomes that the forecasts find plausible, mostly.
outcomes_of <- function(x) {
  levels <- stats::pnorm(stats::rnorm(length(x), pick(0, 0, 1), pick(0.3, 1, 2)))
  y <- attempt("qpredictive", list(levels, x), valid_paired, spoiling = 0)
  with_missing(spice(pmax(pmin(as.double(y), 1e300), -1e300), extreme_reals))
}

make_pits <- function(n) {
  x <- if (chance(0.4)) make_forecasts(n)
  args <- if (is.null(x)) list(with_missing(chances(n)^pick(1, 3))) else list(x, outcomes_of(x))
  build("pit_values", args, valid_pits)
}

pit_episode <- function() {
  x <- make_pits(row_count())
  if (is.null(x)) return()
  handle_vector(x, valid_pit_subset)
  plain <- function(answer, args) stopifnot(!is.object(answer), length(answer) == length(x))
  attempt("-", list(x), plain, "pit_values", 0)
  attempt("summary", list(x), function(answer, args) stopifnot(length(answer) >= 6L), "pit_values")
  attempt("exp", list(x), plain, "pit_values", 0)
  reach(c("Ops.pit_values", "Math.pit_values"))
}
