# Time series: what predict() gives for arima() and its kin, and the forecast package's objects.

#' @export
as_predictive.list <- function(x, ...) {
  if (is_nested_survival(x)) return(nested_survival_forecasts(x))
  if (!identical(names(x), c("pred", "se"))) {
    if (length(x) && all(vapply(x, inherits, NA, c("forecast", "predictive")))) {
      abort_not_handled("a list of forecasts", "Use `do.call(c, lapply(x, as_predictive))`.")
    }
    abort_not_handled("a list other than the `pred` and `se` of a time series model")
  }
  check_no_dots(...)
  predictive("norm", mean = as_numbers(x$pred, "x$pred"), sd = as_numbers(x$se, "x$se"))
}

#' @rdname as_predictive
#' @export
as_predictive.forecast <- function(x, ...) {
  check_no_dots(...)
  if (!is.list(x) || is.null(x[["lower"]]) || is.null(x[["level"]])) {
    abort_not_handled(
      "a forecast without intervals",
      "Ask for them with `PI = TRUE`, or use `predictive(\"point\", location = x$mean)`."
    )
  }
  if (any(x$level >= 100)) {
    abort_not_handled("a forecast with a range at level 100, and no prediction interval")
  }
  ends <- matrix(c(x$lower, x$upper), length(x$mean))
  ends[!is.finite(ends)] <- NA
  probs <- 0.5 + c(-x$level, x$level) / 200
  forecasts <- interval_forecasts(x, ends, probs)
  if (anyNA(forecasts)) {
    warn(
      "The intervals in `x` have fewer than two finite ends in ",
      count_of(sum(is.na(forecasts)), "row"), ". Those forecasts are missing; ask for more ",
      "levels, as with `fan = TRUE`."
    )
  }
  forecasts
}

# The object does not say whether its intervals were simulated, nor always on what scale they were
# made, so each scale is tried against them: the outcome's, the model's and the log.
interval_forecasts <- function(x, ends, probs) {
  stated <- as.vector(x[["lambda"]] %||% if (is.list(x[["model"]])) x$model[["lambda"]])
  if (!is_number(stated)) stated <- NULL
  df <- interval_df(x)
  for (lambda in c(NA, stated, 0)) {
    latent <- symmetric_forecast(ends, as.vector(x$mean), probs, df, lambda)
    if (!is.null(latent)) return(box_cox_forecasts(latent, probs, df, lambda))
  }
  if (length(probs) == 2L) {
    warn(
      "`x` has one interval, which fits no known distribution, as when it was simulated. All but ",
      "its two ends is a guess: ask for more levels, as with `fan = TRUE`."
    )
  }
  partial_quantiles(ends, probs, lower = if (isTRUE(stated <= 0)) 0 else -Inf)
}

# tslm() and meanf() make their intervals from a t, and the other models from a normal.
interval_df <- function(x) {
  if (inherits(x[["model"]], "lm")) return(x$model$df.residual)
  if (identical(x[["method"]], "Mean")) length(x[["x"]]) - 1 else Inf
}

# The forecast package's transformation, which keeps the sign. A `lambda` of NA is none.
box_cox <- function(y, lambda) {
  if (is.na(lambda)) return(y)
  if (lambda <= 0) y[y <= 0] <- NA
  if (lambda == 0) log(y) else (sign(y) * abs(y)^lambda - 1) / lambda
}

inverse_box_cox <- function(v, lambda) {
  if (is.na(lambda)) return(v)
  if (lambda == 0) return(exp(v))
  base <- lambda * v + 1
  if (lambda < 0) base[base <= 0] <- NA
  sign(base) * abs(base)^(1 / lambda)
}

# The `centre` and `scale` of the t whose quantiles are the transformed `ends`, or NULL if there is
# none. Each row's are those of a line through the ends that it has.
symmetric_forecast <- function(ends, point, probs, df, lambda) {
  latent <- box_cox(ends, lambda)
  if (any(is.na(latent) & !is.na(ends))) return(NULL)
  standard <- 0 * latent + rep(stats::qt(probs, df), each = nrow(ends))
  average <- function(x) rowMeans(x, na.rm = TRUE)
  offsets <- standard - average(standard)
  scale <- average(offsets * (latent - average(latent))) / average(offsets^2)
  centre <- average(latent - scale * standard)
  close <- function(gap) abs(gap) <= 1e-8 * scale + 1e-13 * abs(centre) & scale > 0
  # Any two ends fit, so then the point forecast must be the median or, with `biasadj`, the mean.
  median <- inverse_box_cox(centre, lambda)
  variance <- (scale * stats::qt(max(probs), df) / stats::qnorm(max(probs)))^2
  mean <- median * (1 + variance * (1 - lambda) / (2 * median^(2 * lambda)))
  agrees <- close(box_cox(point, lambda) - centre) | (abs(point / mean - 1) <= 1e-8) %in% TRUE
  two <- rowSums(!is.na(ends)) <= 2L
  fits <- c(close(latent - centre - scale * standard)[!two, ], agrees[two])
  if (all(fits, na.rm = TRUE) && !all(is.na(fits))) list(centre = centre, scale = scale)
}

box_cox_forecasts <- function(latent, probs, df, lambda) {
  if (is.na(lambda)) return(location_forecasts(latent$centre, latent$scale, df))
  if (lambda == 0 && df == Inf) {
    return(predictive("lnorm", meanlog = latent$centre, sdlog = latent$scale))
  }
  levels <- sort(unique(round(c(probs, 0.001, 1:199 / 200, 0.999), 10L)))
  quantiles <- inverse_box_cox(latent$centre + latent$scale %o% stats::qt(levels, df), lambda)
  partial_quantiles(replace(quantiles, quantiles > max_value, NA), levels)
}

# Each row from the quantiles that it has: with a negative lambda, the highest may not exist.
partial_quantiles <- function(quantiles, probs, lower = -Inf) {
  known <- !is.na(quantiles)
  usable <- which(rowSums(known) >= 2L)
  rows <- unname(split(usable, apply(known, 1L, paste, collapse = "")[usable]))
  pieces <- lapply(rows, function(at) {
    columns <- known[at[[1L]], ]
    predictive_quantiles(quantiles[at, columns, drop = FALSE], probs[columns], lower = lower)
  })
  combine_rows(c(list(no_forecasts()), pieces), rows, nrow(quantiles))
}
