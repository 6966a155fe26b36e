# calibration_curve(type = "time"): coverage and bias in successive windows of dates.

# Windows shorter than this many waits for an outcome show little but noise.
window_waits <- 4

# `issued` is the user's argument, whose kind of time the result keeps.
time_curve <- function(sets, options, issued) {
  allowed <- kind_traits(sets[[1L]])$options$timeline
  if (is.null(issued)) {
    abort(
      "`type = \"time\"` needs `issued`, when each forecast was made, and `known`, when its ",
      "outcome became known."
    )
  }
  check_options(options, c("type", "windows", allowed))
  windows <- options[["windows"]]
  if (!is.null(windows)) windows <- check_count(windows, "windows", 1L, 1000L)
  options <- options[names(options) %in% allowed]
  tables <- lapply(sets, map_groups, function(data) {
    measure_windows(data, call_with_options(kind_timeline, data, options), windows)
  })
  curve <- stack_diagnoses(tables, sets, c("calibration_timeline", "calibration_curve"))
  curve$issued <- switch(read_times(issued, "issued", NROW(issued))$kind,
    dates = .Date(curve$issued),
    `times of day` = .POSIXct(curve$issued, attr(drop_to_vector(issued), "tzone") %||% "UTC"),
    curve$issued
  )
  curve
}

measure_windows <- function(data, measures, windows) {
  dates <- sort(unique(data$issued))
  date <- match(data$issued, dates)
  overlap <- stats::median(findInterval(data$known, dates, left.open = TRUE) - date + 1)
  windows <- windows %||% clamp(length(dates) %/% (window_waits * overlap), 12, 40)
  # A break, as between seasons, is one that is long beside both a step and a window.
  breaks <- diff(dates) > max(5 * stats::median(diff(dates)), diff(range(dates)) / windows / 2)
  period <- cumsum(c(1L, breaks))[date]
  window <- dense_ranks(list(period, date_runs(data$issued, windows)))
  weights <- row_weights(data)
  totals <- drop(rowsum(weights, window))
  average <- function(x) unname(drop(rowsum(weights * x, window)) / totals)
  squares <- if (is_sampled(data)) weights^2 else weights
  spans <- tabulate(window[!duplicated(date)])
  stack_tables(Map(function(measure, name) {
    gaps <- measure$observed - measure$predicted
    gaps <- gaps - average(gaps)[window]
    # How much more the rows of one date vary together than independent ones would.
    together <- sum(rowsum(weights * gaps, date)^2) / sum(squares * gaps^2)
    variance <- drop(rowsum(squares * measure$predicted * (1 - measure$predicted), window))
    inflation <- max(together, 1, na.rm = TRUE) * pmin(overlap, spans)
    margin <- stats::qnorm(0.975) * sqrt(inflation * variance) / totals
    predicted <- average(measure$predicted)
    list(
      measure = rep(name, length(totals)), issued = average(data$issued), predicted = predicted,
      observed = average(measure$observed), lower = pmax(predicted - margin, 0),
      upper = pmin(predicted + margin, 1), period = period[match(seq_along(totals), window)]
    )
  }, measures, names(measures)))
}
