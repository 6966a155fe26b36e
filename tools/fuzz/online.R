# Recipes for recalibration through time.

stream_rows <- function(n) {
  classes <- pick(NA, NA, 0L, 3L)
  if (!is.na(classes)) {
    input <- pick("prob", "score")
    x <- class_predictions(n, classes, input)
    return(list(x = x, y = class_labels(x), input = input))
  }
  x <- pick(make_pits(n), make_forecasts(n), make_forecasts(n))
  c(list(x = x), if (inherits(x, "predictive")) list(y = outcomes_of(x)), some(track = TRUE))
}

online_episode <- function() {
  n <- row_count()
  rows <- c(stream_rows(n), row_dates(n))
  if (is.null(rows[["x"]])) return()
  args <- c(rows, some(series = group_labels(n), by = group_labels(n)), na.rm = chance(0.8))
  after <- build("recalibrate_online", args, function(answer, args) {
    x <- args[["x"]]
    if (inherits(x, "predictive") && length(x) == 1L) x <- rep(x, NROW(args[["y"]]))
    valid_prediction(answer, list(NULL, x, by = "any row may be missing"))
  })
  if (inherits(after, "predictive")) ask_forecasts(utils::tail(after, 3L))
  rows$track <- NULL
  timeline <- attempt("calibration_curve", c(rows, type = "time", na.rm = TRUE), valid_table)
  if (is.null(timeline) || chance(0.7)) return()
  attempt("plot", list(timeline), class = "calibration_timeline")
  attempt("ggplot2::autoplot", list(timeline), valid_ggplot, "calibration_timeline")
}

ask_online <- function(case) prediction_numbers(call_on("recalibrate_online", case), case)

# No result may depend on an outcome that was not yet known.
check_no_foresight <- function(case) {
  expected <- attempt("ask_online", list(case), spoiling = 0)
  late <- case$rows$known > 25
  case$rows$y[late] <- rev(case$rows$y[late])
  early <- case$rows$issued <= 25
  check("ask_online", list(case), paste(case$task, "uses later outcomes"), function(answer) {
    same_numbers(take(answer, early), take(expected, early), 1e-12)
  })
}

stream_episode <- function() {
  case <- perhaps(with_dates(ordinary_case(pick_task(censored = FALSE))), with_groups)
  if (chance(0.5)) case$rows$series <- factor(pick_from(c("a", "b", "c"), case$n))
  if (case$task == "distribution" && chance(0.3)) case$options$track <- TRUE
  check_invariance("ask_online", case)
  check_no_foresight(case)
  if (case$task != "distribution") return()
  check_agreement(attempt("call_on", list("recalibrate_online", case), spoiling = 0))
}
