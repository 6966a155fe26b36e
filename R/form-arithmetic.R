#' Transform forecasts
#'
#' A monotone function of a forecast is the forecast of that function of the outcome. If `x`
#' forecasts `log(y)`, then `exp(x)` forecasts `y`, with its own quantiles, mean, density and
#' scores, and can be recalibrated and checked like any other.
#'
#' The functions are `exp()`, `expm1()`, `log()` with any `base`, `log2()`, `log10()`, `log1p()` and
#' `sqrt()`, and `+`, `-`, `*`, `/` and `^` with numbers on either side: one number, or one for each
#' forecast. A missing number makes a missing forecast.
#'
#' @section Rules:
#' * **The function must be defined and monotone wherever the forecast has any probability.** So the
#'   `log()` or the square of a normal forecast is an error, however far it lies from zero. Give the
#'   forecast a `lower` bound when you make it. Quantiles and draws need one too, as their tails go
#'   on past the outer values.
#' * **Two forecasts cannot be combined**, because the result depends on how their errors go
#'   together. Do the arithmetic on joint draws, and give the result to [predictive_draws()].
#' * **Atoms** (single values with a probability of their own) and bounds move with the function.
#' * **Counts** stay counts where every step keeps them whole, as in `2 * x + 1`. After `x / 10`
#'   they keep their steps, so each outcome must lie on one, up to rounding. Repair the counts, and
#'   transform the result.
#' * **Means** are of the transformed outcome: `mean(exp(x))` exceeds `exp(mean(x))`. The
#'   exponential of a Student t, as from `lm(log(y) ~ ...)`, has a mean of `Inf`, and with few
#'   degrees of freedom a CRPS of `Inf` too. Its quantiles are sound. An `upper` bound on the t
#'   makes both finite. For quantiles and draws the mean is that of the transformed values, as from
#'   `predictive_draws(exp(draws), lower = 0)`.
#'
#' @param x A [predictive] vector.
#' @param e1,e2 A [predictive] vector and a numeric vector, in either order.
#' @param ... For `log()`, its `base`: a numeric vector.
#' @return A vector of class [predictive].
#' @examples
#' log_sales <- predictive("norm", mean = c(2, 3), sd = 0.5)
#' sales <- exp(log_sales)
#' quantile(sales, c(0.05, 0.5, 0.95))
#' mean(sales)
#'
#' # Cases for each 1,000 people, in towns of two sizes
#' 1000 * predictive("pois", lambda = c(12, 40)) / c(8000, 52000)
#'
#' # Back from a model of the square root
#' predictive("norm", mean = 3, sd = 1, lower = 0)^2
#' @name predictive-arithmetic
#' @export
Ops.predictive <- function(e1, e2) {
  operator <- .Generic # nolint: object_usage_linter. Dispatch defines it.
  if (!operator %in% c("+", "-", "*", "/", "^")) {
    abort(
      "Forecasts are not numbers, so `", operator, "` does not apply. For the chance of being at ",
      "most a value, use `ppredictive()`; to find equal forecasts, `match()` or `duplicated()`."
    )
  }
  if (missing(e2)) return(if (operator == "-") e1 * -1 else e1)
  first <- inherits(e1, "predictive")
  if (first && inherits(e2, "predictive")) {
    abort(
      "Two forecasts cannot be combined with `", operator, "`: the result depends on how their ",
      "errors go together. Do the arithmetic on joint draws, then use `predictive_draws()`."
    )
  }
  if (first) {
    transform_forecasts(e1, e2, "e2", forecast_first[[operator]])
  } else {
    transform_forecasts(e2, e1, "e1", number_first[[operator]])
  }
}

#' @rdname predictive-arithmetic
#' @export
Math.predictive <- function(x, ...) {
  name <- .Generic # nolint: object_usage_linter. Dispatch defines it.
  base <- switch(name, log2 = 2, log10 = 10, log = if (...length()) ..1)
  if (!is.null(base)) {
    base <- as_numbers(base, "base")
    refuse_values(base, base <= 0 | base == 1, "base", "positive and not 1")
    return(transform_forecasts(x, base, "base", step_of("logarithm")))
  }
  if (!name %in% c("exp", "expm1", "log", "log1p", "sqrt")) {
    abort(
      "Forecasts are not numbers, and `", name, "()` is not among their transformations: see ",
      "`?\"predictive-arithmetic\"`. Apply it to their `mean()` or `quantile()`, or to draws from ",
      "`simulate()`. For whole numbers, make them with `discrete = TRUE`."
    )
  }
  transform_forecasts(x, 0, "x", step_of(name))
}

# `fn(x, a)` is given forecasts and numbers of one length, missing in the same rows.
transform_forecasts <- function(x, a, arg, fn) {
  check_predictive(x, "x")
  if (!is.numeric(a) && !is_all_na(a)) {
    abort("Forecasts can be transformed only by numbers, not by ", show_type(a), ".")
  }
  a <- check_parameter(as_numbers(a, arg), arg, parameter("real"))
  if (length(x) == 1L) x <- rep(x, length(a))
  if (length(a) == 1L) a <- rep(a, length(x))
  if (length(a) != length(x)) {
    abort(
      "There are ", count_of(length(x), "forecast"), " and ", count_of(length(a), "number"),
      ". Give one number, or one for each forecast."
    )
  }
  if (anyNA(a)) x[is.na(a)] <- NA
  result <- fn(x, replace(a, is.na(x), NA))
  too_large <- abs(over_forecasts(result, form_quantile, 0)) > max_value
  refuse_forecasts(x, too_large, "A transformed median must be at most 1e300", "Check the scale.")
  `names<-`(result, names(x))
}

refuse_forecasts <- function(x, bad, rule, advice) {
  at <- which(bad)
  if (length(at)) {
    abort(
      rule, ". That fails for ", count_of(length(at), "forecast"), ", such as ",
      format(x[at[[1L]]]), ". ", advice
    )
  }
}

# `yes(x, a)` in the rows where `test` holds, and `no(x, a)` in the others.
by_case <- function(x, a, test, yes, no) {
  test <- test & !is.na(test)
  if (!any(test)) return(no(x, a))
  if (all(test)) return(yes(x, a))
  pieces <- list(yes(x[test], a[test]), no(x[!test], a[!test]))
  combine_rows(pieces, list(which(test), which(!test)), length(x))
}

# Has each forecast any chance below `edge`, or with `or_at` at it?
reaches_below <- function(x, edge, or_at = FALSE) {
  over_forecasts(x, form_z, edge, left = !or_at) > -Inf
}

check_domain <- function(x, domain, what) {
  if (domain == "real") return(invisible())
  edge <- if (domain == "above -1") -1 else 0
  open <- domain != "nonnegative"
  refuse_forecasts(
    x, reaches_below(x, edge, open),
    paste(
      "For", what, "to be defined and monotone, a forecast must have no chance",
      if (open) "at or below" else "below", edge
    ),
    paste0(
      "Make the forecasts with a `lower` bound ", if (open) "above " else "of ", edge,
      if (open && edge == 0) ", shift them first as `log1p()` does",
      ", or transform their draws and use `predictive_draws()`."
    )
  )
}

# Rows that turn over, or that stay whole, go in blocks of their own.
take_step <- function(x, name, a) {
  step <- transform_steps[[name]]
  check_domain(x, step$domain, paste0("`", step$format("x", "a"), "`"))
  whole <- step$whole(a)
  if (name == "exponential" && any(has_trait(x, "counts"))) whole <- whole & !reaches_below(x, 0)
  falls <- step$falls(a)
  blocks <- list()
  positions <- rep(NA_integer_, length(x))
  for (piece in forecast_pieces(x)) {
    counts <- whole[piece$at] & form_traits(piece$form)[["counts"]]
    for (alike in Filter(length, rows_by_index(1L + falls[piece$at] + 2L * counts, 4L))) {
      at <- piece$at[alike]
      form <- slice_form(piece$form, piece$rows[alike])
      positions[at] <- sum(block_sizes(blocks)) + seq_along(at)
      form <- add_step(form, name, a[at], falls[[at[[1L]]]], counts[[alike[[1L]]]])
      blocks <- c(blocks, list(form))
    }
  }
  if (length(blocks) > 1L) return(compact_forecasts(blocks, positions))
  new_predictive(blocks, positions)
}

step_of <- function(name) {
  function(x, a) take_step(x, name, a)
}

constant_of <- function(value) {
  function(x, a) predictive("point", location = value + 0 * a)
}

negate <- function(x) {
  take_step(x, "multiply", rep(-1, length(x)))
}

# A forecast that lies below zero is turned over first, so that each step has one domain.
lies_below_zero <- function(x) {
  over_forecasts(x, form_z, 0) == Inf & reaches_below(x, 0)
}

power_of <- function(x, a) {
  positive <- function(x, a) {
    check_domain(x[which(a < 0)], "positive", "a negative power")
    take_step(x, "power", a)
  }
  negative <- function(x, a) {
    multiple_of(positive(negate(x), a), 1 - 2 * is_odd(a))
  }
  one_sided <- function(x, a) {
    by_case(x, a, is_whole_number(a) & lies_below_zero(x), negative, positive)
  }
  by_case(x, a, a == 0, constant_of(1), function(x, a) {
    by_case(x, a, a > 0 & is_odd(a), step_of("odd_power"), one_sided)
  })
}

is_odd <- function(a) {
  is_whole_number(a) & !is_whole_number(a / 2)
}

multiple_of <- function(x, a) {
  by_case(x, a, a == 0, constant_of(0), function(x, a) {
    by_case(x, a, a == 1, function(x, a) x, step_of("multiply"))
  })
}

reciprocal_of <- function(x, a) {
  positive <- function(x, a) {
    check_domain(x[which(a == 0)], "positive", "`a / x`")
    by_case(x, a, a == 0, constant_of(0), step_of("reciprocal"))
  }
  by_case(x, a, lies_below_zero(x), function(x, a) positive(negate(x), -a), positive)
}

forecast_first <- list(
  "+" = step_of("add"),
  "-" = function(x, a) take_step(x, "add", -a),
  "*" = multiple_of,
  "/" = function(x, a) {
    refuse_forecasts(x, a == 0, "A divisor must not be 0", "Leave those out, or make it NA.")
    take_step(x, "divide", a)
  },
  "^" = power_of
)

number_first <- list(
  "+" = step_of("add"),
  "-" = function(x, a) take_step(negate(x), "add", a),
  "*" = multiple_of,
  "/" = reciprocal_of,
  "^" = function(x, a) {
    refuse_forecasts(x, a <= 0, "In `a^x`, `a` must be positive", "Give a base above 0.")
    by_case(x, a, a == 1, constant_of(1), step_of("exponential"))
  }
)
