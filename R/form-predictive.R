#' Forecasts from a family of distributions
#'
#' Makes a vector of predictive distributions, one for each outcome to come.
#'
#' @section Families:
#' Names, parameters and defaults are base R's, with two additions.
#'
#' | `family` | Parameters |
#' |---|---|
#' | `"norm"` | `mean`, `sd` |
#' | `"t"` | `df`, `location`, `scale` |
#' | `"logis"` | `location`, `scale` |
#' | `"lnorm"` | `meanlog`, `sdlog` |
#' | `"gamma"` | `shape`, and `rate` or `scale` |
#' | `"weibull"` | `shape`, `scale` |
#' | `"exp"` | `rate` |
#' | `"beta"` | `shape1`, `shape2` |
#' | `"pois"` | `lambda` |
#' | `"nbinom"` | `size`, and `prob` or `mu` |
#' | `"binom"` | `size`, `prob` |
#' | `"point"` | `location`: a plain prediction, which `"emos"` and `"idr"` make a distribution |
#'
#' Parameters are at most 1e300 in size, and scales at least 1e-300. Shapes and degrees of freedom
#' lie from 1e-8 to 1e15 (`df` may also be `Inf`), and the means of counts are at most 1e15.
#'
#' @section Forecast vectors:
#' A forecast vector works like any other: `length()`, `[`, `[<-`, `c()`, `rep()`, `is.na()`,
#' `unique()` and `format()` apply, and it can be a column of a data frame or tibble. Its elements
#' may differ in family, bounds and recalibration. A missing parameter makes a missing forecast.
#' It can be [transformed][predictive-arithmetic], as by `exp(x)` or `2 * x`, but it is no number:
#' use [dpredictive()] and its relatives, or [quantile()][quantile.predictive] and `mean()`.
#' [predictive-columns] says what other tools make of it.
#'
#' A repaired forecast prints as its median and its central 90% interval. `summary()` shows how
#' those vary among the forecasts.
#'
#' @param family A string: the family's name.
#' @param ... The parameters: named numeric vectors, each of length 1 or n. With `mixing`, they are
#'   n by K matrices with a column for each component; a vector of K serves every forecast, and
#'   one number every component too.
#' @param mixing For a mixture of K components, their weights: a numeric vector of K, or an n by K
#'   matrix. Each forecast's weights must sum to 1, up to rounding.
#' @param lower,upper Numeric vectors of length 1 or n: bounds that censor. Probability beyond a
#'   bound sits on it. Bounds of counts must be whole.
#' @param discrete A flag: is the outcome a whole number? If so, the forecast is rounded to the
#'   nearest one, and stays whole when recalibrated. For counts, give `lower = 0` too. `"pois"`,
#'   `"nbinom"` and `"binom"` are always whole.
#' @return A vector of class `predictive`.
#' @seealso [predictive_quantiles()] and [predictive_draws()] for other forms of forecast.
#' @examples
#' x <- predictive("norm", mean = c(10, 20, 30), sd = 2)
#' x
#' quantile(x, c(0.05, 0.95))
#'
#' # Rain: the probability below zero becomes the chance of a dry day
#' ppredictive(0, predictive("logis", location = 1, scale = 2, lower = 0))
#'
#' # Predictions of a count, whose repairs will be whole numbers
#' predictive("point", location = c(0.4, 12.7), lower = 0, discrete = TRUE)
#'
#' # Two components, and a vector of mixed families
#' both <- predictive("norm", mean = c(-2, 2), sd = 1, mixing = c(0.3, 0.7))
#' c(both, predictive("pois", lambda = 4))
#' @export
predictive <- function(family, ..., mixing = NULL, lower = -Inf, upper = Inf, discrete = FALSE) {
  family <- check_choice(if (!missing(family)) family, names(families), "family")
  rounded <- needs_rounding(family, discrete)
  read <- if (is.null(mixing)) as_numbers else as_component_matrix
  data <- read_parameters(family, list(...), read)
  if (!is.null(mixing)) data <- widen_components(c(data, list(mixing = read_mixing(mixing))))
  build <- function(data) {
    new_form("family", data[c(names(families[[family]]), if (!is.null(mixing)) "mixing")],
             list(family = family))
  }
  if (family == "gamma" && is.null(data$scale)) data$scale <- 1 / data$rate
  if (family == "nbinom" && is.null(data$mu)) {
    data <- recycle_rows(data)
    data$mu <- check_parameter(data$size * (1 / data$prob - 1), "mu", parameter("count"))
  }
  new_forecasts(data, build, lower, upper, rounded)
}

needs_rounding <- function(family, discrete) {
  if (!check_flag(discrete, "discrete")) return(FALSE)
  if (family == "beta") {
    abort("A \"beta\" forecast lies between 0 and 1, so it cannot be `discrete`. Use \"binom\".")
  }
  !form_traits(new_form("family", spec = list(family = family)))[["counts"]]
}

parameter <- function(range, default = NULL) {
  list(range = range, default = default)
}

# Parameters in the order that src/family.c takes them.
families <- list(
  norm = list(mean = parameter("real", 0), sd = parameter("scale", 1)),
  t = list(df = parameter("df"), location = parameter("real", 0), scale = parameter("scale", 1)),
  logis = list(location = parameter("real", 0), scale = parameter("scale", 1)),
  lnorm = list(meanlog = parameter("real", 0), sdlog = parameter("scale", 1)),
  gamma = list(shape = parameter("shape"), scale = parameter("scale", 1)),
  weibull = list(shape = parameter("shape"), scale = parameter("scale", 1)),
  exp = list(rate = parameter("scale", 1)),
  beta = list(shape1 = parameter("shape"), shape2 = parameter("shape")),
  pois = list(lambda = parameter("count")),
  nbinom = list(size = parameter("shape"), mu = parameter("count")),
  binom = list(size = parameter("trials"), prob = parameter("chance")),
  point = list(location = parameter("real"))
)

# Parameters that may be given in place of a family's last.
alternatives <- list(
  gamma = list(rate = parameter("scale")), nbinom = list(prob = parameter("odds"))
)

# Sums and differences of values this large are still finite.
max_value <- 1e300

parameter_ranges <- list(
  real = list(-max_value, max_value, "finite (at most 1e300 in size)"),
  scale = list(1 / max_value, max_value, "positive and finite (from 1e-300 to 1e300)"),
  shape = list(1e-8, 1e15, "positive and finite (from 1e-8 to 1e15)"),
  df = list(1e-8, Inf, "positive (at least 1e-8)"),
  count = list(0, 1e15, "between 0 and 1e15"),
  trials = list(0, 1e15, "whole, between 0 and 1e15"),
  chance = list(0, 1, "between 0 and 1"),
  odds = list(1e-300, 1, "above 0 and at most 1")
)

check_parameter <- function(x, arg, parameter) {
  range <- parameter_ranges[[parameter$range]]
  scan <- scan_numbers(x)
  if (scan$min < range[[1L]] || scan$max > range[[2L]]) {
    advice <- if (parameter$range == "scale" && scan$min == 0) {
      "For a forecast with no spread, use the family \"point\"."
    }
    refuse_values(x, x < range[[1L]] | x > range[[2L]], arg, range[[3L]], advice)
  }
  if (parameter$range == "trials") refuse_values(x, x != round(x), arg, range[[3L]])
  x
}

read_parameters <- function(family, given, read) {
  wanted <- families[[family]]
  other <- alternatives[[family]]
  check_options(given, names(c(wanted, other)))
  if (any(names(other) %in% names(given))) {
    last <- names(wanted)[[length(wanted)]]
    if (last %in% names(given)) abort("Give `", names(other), "` or `", last, "`, not both.")
    wanted <- c(wanted[-length(wanted)], other)
  }
  Map(function(parameter, name) {
    value <- if (name %in% names(given)) given[[name]] else parameter$default
    if (is.null(value)) {
      abort("The family \"", family, "\" needs `", name, "`: it is missing or NULL.")
    }
    check_parameter(read(value, name), name, parameter)
  }, wanted, names(wanted))
}

# A plain vector is one row.
as_component_matrix <- function(x, arg) {
  if (length(dim(x)) == 2L) unname(as_number_matrix(x, arg)) else t(as_numbers(x, arg))
}

read_mixing <- function(mixing) {
  mixing <- check_unit_interval(as_component_matrix(mixing, "mixing"), "mixing")
  totals <- rowSums(mixing)
  refuse_values(totals, abs(totals - 1) > 0.021, "mixing", "weights whose sum is 1")
  mixing / totals
}

widen_components <- function(data) {
  components <- ncol(data$mixing)
  Map(function(x, arg) {
    if (ncol(x) != 1L && ncol(x) != components) {
      abort(
        "`", arg, "` must have a column for each of the ", components, " components of `mixing`, ",
        "not ", ncol(x), ". For a value that differs by forecast only, give a one-column matrix."
      )
    }
    x[, rep_len(seq_len(ncol(x)), components), drop = FALSE]
  }, data, names(data))
}

point_forecasts <- function(x) {
  predictive("point", location = as_numbers(x, "x"))
}

no_forecasts <- function(n = 0L) {
  new_predictive(list(), rep(NA_integer_, n))
}
