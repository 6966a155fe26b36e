# The risk of an event by one horizon, against censored outcomes. It is a binary classifier's task:
# `x` is the risk, and `y` is 1 for the event by the horizon. `time` is the follow-up, and `ended` is
# TRUE where an event of any cause ended it.

horizon_task <- function() {
  utils::modifyList(binary_task(), list(
    title = "risks at a horizon",
    arguments = c("horizon", "event", "input"),
    read = read_horizon,
    prepare = prepare_horizon,
    prepare_fit = function(data, method) forget_seen(check_horizon(data)),
    method_advice = "With a `horizon`, the methods are those for a binary classifier.",
    describe = describe_horizon,
    read_new = function(newdata, spec) read_risks(newdata, spec, "newdata"),
    find_columns = function(spec, data) {
      list(vapply(data, inherits, NA, "predictive"), names(data) == ".pred")
    },
    sketch = sketch_horizon,
    error = function(data, bins = 10L, norm = "absolute") horizon_error(as_probabilities(check_horizon(data)), bins, norm),
    curve = horizon_curve,
    report = horizon_report
  ))
}

describe_horizon <- function(spec) {
  paste0(
    "Horizon: ", show_values(spec$horizon), if (!is.null(spec$event)) paste0("; event: ", spec$event),
    "; input: ", input_words[[spec$input]]
  )
}

read_horizon <- function(x, y, about) {
  outcomes <- read_surv(y)
  spec <- list(input = check_input(about$input), horizon = check_duration(about$horizon, "horizon"))
  cause <- read_cause(about$event, outcomes$causes)
  if (length(outcomes$causes)) spec$event <- show_values(outcomes$causes[[cause]])
  single <- inherits(x, "predictive") && length(x) == 1L
  x <- read_risks(x, spec, "x")
  if (single) x <- rep(x, length(outcomes$time))
  check_same_rows(length(outcomes$time), length(x), "y")
  happened <- as.integer(outcomes$status == cause & outcomes$time <= spec$horizon)
  list(
    x = x, y = replace(happened, is.na(outcomes$time), NA), time = outcomes$time,
    ended = outcomes$status > 0L, spec = spec
  )
}

read_cause <- function(event, causes) {
  event <- check_event(event)
  if (is.null(event) && length(causes) <= 1L) return(1L)
  if (!length(causes)) {
    abort(
      "`event` names one of competing causes, but `y` has only one kind of event. Leave it out, or ",
      "make the status in `Surv()` a factor whose first level means censored."
    )
  }
  if (is.null(event)) {
    abort("`event` is missing: say which cause the risks are about. `y` has ", show_values(causes), ".")
  }
  if (!event %in% causes) {
    abort(
      "`event` must be one of the causes in `y` (", show_values(causes), "), not ", show_values(event),
      ". `Surv()` takes the first level of the status to mean censored."
    )
  }
  match(event, causes)
}

read_risks <- function(x, spec, arg) {
  x <- drop_to_vector(x)
  if (!inherits(x, "predictive")) {
    if (inherits(x, "pit_values")) abort("`", arg, "` must be risks or survival curves, not PITs.")
    return(check_predictions(as_numbers(x, arg), spec$input, arg))
  }
  if (spec$input == "score") abort("`", arg, "` holds curves, but `input = \"score\"` is for numbers.")
  ends <- last_times(check_time_forecasts(x, arg))
  short <- which(ends * (1 + 1e-12) < spec$horizon)
  if (length(short)) {
    abort(
      "`horizon` is ", show_values(spec$horizon), ", beyond the last time of ",
      count_of(length(short), "curve"), " in `", arg, "`: row ", short[[1L]], " ends at ",
      show_values(ends[[short[[1L]]]]), ". Use an earlier horizon."
    )
  }
  stats::pnorm(over_forecasts(x, form_z, spec$horizon))
}

# One row can be scored, and one group can lack events, so prepare() only notes what all rows show.
prepare_horizon <- function(data) {
  data$spec$seen <- list(events = any(data$y == 1L), last = max(data$time))
  data
}

check_horizon <- function(data) {
  spec <- data$spec
  if (spec$seen$last < spec$horizon) abort_beyond_follow_up(spec$horizon, spec$seen$last)
  if (!spec$seen$events) {
    abort(
      "`y` has no events", if (!is.null(spec$event)) paste(" of cause", spec$event),
      " by the `horizon`, ", show_values(spec$horizon), ". Use a later one, in the unit of `y`."
    )
  }
  check_followed(data)
}

# Rows that have all had an event need no further follow-up.
is_followed <- function(data) {
  last <- max(data$time)
  last >= data$spec$horizon || all(data$ended[data$time == last])
}

check_followed <- function(data) {
  if (!is_followed(data)) abort_beyond_follow_up(data$spec$horizon, max(data$time))
  data
}

abort_beyond_follow_up <- function(horizon, last) {
  abort(
    "`horizon` is ", show_values(horizon), ", beyond the follow-up in `y`, which ends at ",
    show_values(last), ". Use an earlier one, in the unit of `y`."
  )
}

# The binary methods, fitted to the known outcomes with censoring weights.
horizon_rows <- function() {
  lapply(binary_rows(), function(row) {
    row$fit <- with_rows_from(row$fit, function(data) {
      rows <- horizon_fit_rows(check_followed(data))
      check_two_classes(rows$y)
      rows
    })
    if (!is.null(row$pooling)) row$pooling$fit <- with_rows_from(row$pooling$fit, grouped_fit_rows)
    row
  })
}

# `fit`, with the same options, for data that `convert` has to make ready.
with_rows_from <- function(fit, convert) {
  wrapped <- function(data, ...) {
    given <- setdiff(names(match.call())[-1L], "data")
    call_with_options(fit, convert(data), mget(given, environment()))
  }
  formals(wrapped) <- formals(fit)
  wrapped
}

# `convert(rows)` for each group, joined again. Each keeps at least one row of every group.
convert_groups <- function(data, convert) {
  data$row <- seq_along(data$x)
  pieces <- map_groups(data, convert)
  gather <- function(field) unlist(lapply(pieces, field))
  rows <- take_rows(data, gather(function(piece) piece$row))
  rows$weights <- gather(row_weights)
  rows[c("task", "row", "time", "ended")] <- list("binary", NULL, NULL, NULL)
  rows$weighting <- gather(function(piece) piece$weighting)[1L]
  Filter(Negate(is.null), rows)
}

# A group that is not followed to the horizon says nothing of the risk by then, so it keeps one row
# of next to no weight, and gets the pooled fit.
or_token_row <- function(convert) {
  function(rows) {
    if (is_followed(rows)) return(convert(rows))
    list(x = rows$x[[1L]], row = rows$row[[1L]], weights = 1e-9)
  }
}

grouped_fit_rows <- function(data) {
  convert_groups(data, or_token_row(horizon_fit_rows))
}

sketch_horizon <- function(data, after) {
  data$after <- after
  sketch <- function(convert) {
    rows <- convert_groups(data, or_token_row(function(rows) convert(as_probabilities(rows))))
    sketch_binary(rows, rows$after)
  }
  weighted <- sketch(function(rows) known_outcomes(rows, stratified_weights(rows, risk_strata(rows))))
  replace(weighted, "tables", sketch(horizon_null_rows)["tables"])
}

horizon_error <- function(data, bins, norm) {
  binned_error(known_outcomes(data, stratified_weights(data, risk_strata(data))), bins, norm)
}

horizon_curve <- function(data, type = c("isotonic", "count", "width", "smooth"), bins = 10L) {
  type <- check_choice(type, eval(formals()$type), "type")
  data <- as_probabilities(check_horizon(data))
  if (type == "smooth") return(smooth_horizon_curve(data))
  if (type == "isotonic") return(reliability_curve(horizon_null_rows(data), type, bins))
  bins <- check_count(bins, "bins", max = max_bins)
  data$bin <- if (type == "count") rank_bins(data, bins) else .Call(ffi_width_bins, data$x, bins)
  binned_horizon_curve(data)
}

# Each bin has its own estimate of the risk, unless it is followed too briefly for that.
binned_horizon_curve <- function(data) {
  strata <- followed_strata(data, data$bin)
  censoring <- stratified_weights(data, strata)
  known <- known_outcomes(data, censoring)
  table <- bin_table(known, known$bin)
  all_rows <- lapply(bin_table(data, data$bin), `[`, match(table$bin, sort(unique(data$bin))))
  null <- horizon_null_rows(data, strata, censoring)
  band <- if (can_test(data)) {
    # The band is about the mean prediction of the rows that it was made from.
    shift <- all_rows$mean - bin_table(null, null$bin)$mean
    lapply(reliability_band(null, null$bin, FALSE), function(limit) clamp(limit + shift, 0, 1))
  }
  curve_columns(all_rows, table$events / table$n, band)
}

smooth_horizon_curve <- function(data) {
  table <- bin_table(data, rank_bins(data, 100L))
  if (!any(data$y == 1L)) return(curve_columns(table, 0 * table$mean, NULL))
  follow <- follow_up(data)
  fitted <- fit_smooth_hazards(log_hazards(data), risk_sets(data, follow), follow, data$weights)
  curve <- smooth_risks(fitted, log_hazards(data, table$mean))
  error <- coefficient_noise(fitted$influence(), data)
  reach <- sqrt(colSums(tcrossprod(error$root, curve$columns)^2)) * stats::qt(0.975, error$df)
  limits <- list(lower = curve$log_hazard - reach, upper = curve$log_hazard + reach)
  curve_columns(table, curve$risk, lapply(limits, risk_from_log_hazard))
}
