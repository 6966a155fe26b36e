#' Recalibrate through time
#'
#' Repairs each forecast using only the outcomes that were known when it was issued. The result is
#' both an honest backtest and, in the rows whose outcomes are still to come, today's forecast. It
#' follows faults that drift or break, has nothing to tune, and leaves right forecasts nearly alone.
#'
#' Give it the whole history each time. A row's result never depends on outcomes that came later, on
#' forecasts that were issued later, or on the order of the rows, so adding this week's rows changes
#' none of last week's. A forecast issued before any outcome of its group was known is unchanged.
#'
#' @section How it learns:
#' Running estimates with half-lives from 1 to 256 dates, and one that never forgets, are kept for
#' each group and for each series. They are weighted by how clearly each has done better than the
#' others, allowing for rows that share a date or overlap in time. The forecast as given starts with
#' nearly all the weight. A gross fault is mended within some tens of dates, and later at longer
#' horizons; a slight one may take hundreds.
#'
#' * **Distributions** get a shift and a stretch of their PITs on the normal scale. Their quantiles
#'   are then blended, under pinball loss, with those of a regression of the outcome on the
#'   forecast's centre and spread. That can mend a bias far larger than the spread, give point
#'   forecasts a spread, and put probability on a bound. Last, the quantiles beyond the quartiles
#'   are widened as far as the result's own past misses ask. Counts stay whole and bounds hold; zero
#'   becomes a bound once the outcomes have shown it to be one. Points stay points until a few
#'   outcomes are known, so leave their first dates out of a backtest.
#' * **Quantiles and draws** are distributions too. The diagnostics judge their results, like the
#'   raw forecasts, at the forecaster's own levels. So does the repair itself, if the first date's
#'   forecasts have fewer than seven.
#' * **PITs** from [pit_values()] get the shift and the stretch alone.
#' * **Classifiers** get a blend, under log loss, of logistic regressions on each class's logit.
#'   Scores are read as logits.
#'
#' A named list of forecasts is pooled first: see [pooling]. `coef()` of a result for numbers has
#' each row's repair and weights.
#'
#' Where the wait for an outcome varies, those that come first may not be typical, as when fraud is
#' reported early. So an outcome serves only once nearly all those of its date and of earlier ones
#' are in.
#'
#' Where a fault is steady and lies in the distribution's shape, one [recalibrate()] fit to many
#' rows can do better, since it has a freer map. Compare the two in a backtest.
#'
#' @section What is guaranteed:
#' The default has no theorem behind it, only measurements, which `vignette("time")` describes.
#'
#' `track = TRUE` adds multi-level quantile tracking (Ding, Gibbs and Tibshirani 2025) at the levels
#' 0.01, 0.025, 0.05, 0.1, 0.15, ..., 0.95, 0.975 and 0.99. In each group and at each of them, the
#' share of outcomes below the quantile then tends to the level as the dates go on. This assumes
#' nothing of how the outcomes arise, except that the wait for them stays bounded, and so do their
#' PITs on the normal scale under the default's result. That rules out outcomes beyond a bound.
#'
#' * It is a long-run average over a group's series. It says nothing of one series or one stretch
#'   of time, nor of other levels.
#' * Each time at which outcomes become known counts once, however many rows it has.
#' * An outcome on a count or an atom counts by the share of its PIT's interval that is below the
#'   level, so intervals that include their ends cover more than they state.
#'
#' Tracking never stops adjusting, so it costs right forecasts some accuracy, and more at long
#' horizons. Use it where the rate of misses is itself what you answer for.
#'
#' @param x Predictions, a named list of them, a formula or a model, as for [recalibrate()].
#' @param y A vector of outcomes, with `NA` where one is not yet known. Left out for PITs. Beside a
#'   formula or a model, the data frame.
#' @param issued,known Vectors of numbers, dates, times, or text such as `"2024-01-31"`: when each
#'   forecast was made, and when its outcome became known, which must be later. An outcome serves
#'   the forecasts issued at or after its `known`, so allow for delays in reporting. Where `y` is
#'   `NA`, `known` may be too. For a nowcast or a horizon of 0, `known` is when the outcome is
#'   reported, and not the date that it is about.
#' @param ... Must be empty.
#' @param series A vector, or a data frame of vectors: what each row is about, such as a place.
#'   Series learn from each other, and each can also have a fault of its own. They may differ in
#'   scale, and come and go.
#' @param by A vector, or a data frame of vectors: groups that share nothing, usually the horizons.
#' @param track A flag: add the long-run guarantee of coverage? Not for classifiers.
#' @param na.rm A flag: give `NA` for rows with a missing time, series or group, in place of an
#'   error? A missing prediction always gives `NA`.
#' @inheritParams recalibrate
#' @return What [predict()][predict.recalibration] would give for `x`, row for row: a [predictive]
#'   vector, PITs, or probabilities.
#' @references Ding, T., Gibbs, I. and Tibshirani, R. J. (2025). Calibrated multi-level quantile
#'   forecasting.
#' @seealso `vignette("time")`; `p_anytime` in [calibration_report()];
#'   [plot.calibration_timeline()].
#' @examples
#' # Daily returns, forecast with the volatility of the first year
#' returns <- 100 * diff(log(as.vector(EuStockMarkets[, "DAX"])))
#' day <- 251:(length(returns) + 1)
#' y <- returns[day] # the last is tomorrow's, and NA
#' raw <- predictive("norm", mean = 0, sd = rep(sd(returns[1:250]), length(day)))
#' online <- recalibrate_online(raw, y, issued = day - 1, known = day)
#'
#' both <- list(raw = raw, online = online)
#' calibration_report(both, y, issued = day - 1, known = day, na.rm = TRUE)
#' quantile(online[length(day)], c(0.01, 0.05))
#' @export
recalibrate_online <- function(x, y, issued, known, ..., data = NULL, series = NULL, by = NULL,
                               track = FALSE, na.rm = FALSE, event = NULL, input = NULL) {
  check_no_dots(...)
  given <- read_call(environment(), parent.frame())
  check_times_given(given$about[["issued"]], given$about[["known"]])
  pooled <- is_forecast_list(given$x)
  data <- read_given(given, if (pooled) read_members else read_rows)
  n <- NROW(data$x)
  if (!is.null(given$about[["series"]])) data$series <- read_series(given$about$series, n)
  rows <- online_rows(data, na.rm)
  if (!length(rows)) abort("`x` has no usable rows: it is empty, or all missing.")
  usable <- if (length(rows) < n) drop_other_rows(data, rows) else data
  if (pooled) usable <- pool_online(usable)
  in_place <- function(x) if (length(rows) < n) combine_rows(list(x), list(rows), n) else x
  result <- kind_online(usable[names(usable) != "pool_weights"], check_flag(track, "track"))
  result <- kind_deliver(data, in_place(result), if (pooled) given$x[[1L]] else given$x)
  with_history(result, usable, in_place)
}

check_times_given <- function(issued, known) {
  if (is.null(issued) || is.null(known)) {
    abort(
      "Give both `issued`, when each forecast was made, and `known`, when its outcome became known."
    )
  }
}

read_series <- function(series, n) {
  columns <- if (is.data.frame(series) || is_forecast_list(series)) series else list(series)
  if (!length(columns)) abort("`series` must be a vector, or a data frame of vectors.")
  index_groups(lapply(columns, check_labels, n, "series"))$index
}

# The rows that get a result. A row with no outcome yet needs no `known`.
online_rows <- function(data, na.rm) {
  absent <- missing_rows(data$x)
  needed <- data[intersect(c("issued", "known", "series", "by"), names(data))]
  needed$known[is.na(data$y)] <- 0
  needed <- lapply(needed, replace, absent, 0)
  rows <- usable_rows(needed, na.rm) %||% seq_along(absent)
  rows[!absent[rows]]
}
