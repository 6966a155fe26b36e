# Recipes for fits, diagnostics, pav() and out_of_fold().

# When forecasts were issued, and when their outcomes were known.
row_dates <- function(n) {
  issued <- spice(pick_from(seq_len(pick(1L, 4L, 40L)), n) + 0, c(-1e15, 0.5, 1e9, NA))
  dates <- list(issued = issued, known = issued + spice(pick(1, 1, 3), c(1e-9, 1e9)))
  lapply(dates, pick(identity, identity, .Date, .POSIXct))
}

row_options <- function(n) {
  c(
    some(weights = frequencies(n)), some(na.rm = TRUE, .p = 0.8), if (chance(0.15)) row_dates(n),
    some(weight_type = pick("frequency", "sampling"), cluster = group_ids(n), .p = 0.15)
  )
}

pick_method <- function(task) {
  pick_from(names(asNamespace("recalibrate")$kind_methods(task)))
}

method_options <- function(task, method, n) {
  if (method == "auto") return(some(folds = pick(2L, pick_from(1:3, n))))
  if (task != "distribution") {
    penalty <- if (method %in% c("vector", "matrix")) some(penalty = spice(1, extreme_scales))
    return(c(if (method != "none") some(shrink = FALSE), penalty))
  }
  switch(method,
    temperature = some(objective = pick("likelihood", "paper"), points = pick(1, 2, 300), .p = 0.4),
    idr = some(thresholds = pick(1, 2, 5))
  )
}

# `rows` holds `x`, `y` and what says how to read them. Gives the recalibrated `newdata`.
fit_and_use <- function(task, rows, newdata) {
  n <- NROW(rows$x)
  method <- pick_method(task)
  groups <- some(by = group_labels(n), .p = 0.15)
  covariates <- if (takes_covariates(task, method)) some(covariates = make_covariates(n), .p = 0.6)
  options <- c(method_options(task, method, n), row_options(n), groups, covariates)
  args <- c(rows, method = method, options)
  fit <- build("recalibrate", args, valid_fit)
  if (is.null(fit)) return()
  reach(paste(task, method))
  inspect_fit(fit)
  export_fit(fit, newdata, c(groups, covariates))
  build("predict", c(list(fit, rows$x), groups, covariates), valid_prediction, "recalibration", 0L)
  if (length(groups) && chance(0.5)) groups <- list(by = group_labels(n), unseen = "pooled")
  build("predict", c(list(fit, newdata), groups, covariates), valid_prediction, "recalibration")
}

inspect_fit <- function(fit) {
  inspect <- function(fn, valid = function(answer, args) NULL, ...) {
    attempt(fn, list(fit, ...), valid, "recalibration")
  }
  inspect("print")
  inspect("coef", function(answer, args) stopifnot(is.numeric(answer), !anyNA(answer)))
  inspect("nobs", function(answer, args) stopifnot(answer > 0))
  summary <- inspect("summary", valid_summary)
  if (!is.null(summary)) attempt("print", list(summary), class = class(summary), spoiling = 0)
  if (chance(0.2)) {
    view <- some(which = pick("calibration", "map", "pit"), difference = chance(0.5), .p = 0.5)
    attempt("plot", c(list(fit), view), class = "recalibration")
  }
}

diagnose_rows <- function(task, rows) {
  n <- NROW(rows$x)
  args <- c(rows, row_options(n))
  binned <- !task %in% c("distribution", "survival")
  detail <- if (binned) some(bins = pick(1, 99)) else some(points = pick(1, 2, 7))
  score_rows(task, rows)
  norm <- some(norm = pick("squared", "absolute", "max"))
  build("calibration_error", c(args, detail, norm), valid_error)
  args <- c(args, detail, some(by = group_labels(n), .p = 0.1))
  if (chance(0.1)) args$x <- list(one = rows$x, other = rows$x)
  if (chance(0.25)) diagnose_curve(task, args)
  if (chance(0.25)) diagnose_report(task, c(args, norm))
}

score_rows <- function(task, rows) {
  rule <- pick_from(names(asNamespace("recalibrate")$kind_rules(task)))
  options <- c(some(na.rm = TRUE, .p = 0.8), if (rule == "wis") some(probs = chances(3L), .p = 0.8))
  attempt("proper_score", c(rows, rule = rule, options), valid_losses)
}

diagnose_curve <- function(task, args) {
  types <- asNamespace("recalibrate")$curve_types
  options <- c(
    if (!task %in% c("distribution", "survival")) some(type = pick_from(types), .p = 0.7),
    if (task == "multiclass") some(classwise = TRUE)
  )
  curve <- build("calibration_curve", c(args, options), valid_curve, times = 1L)
  if (is.null(curve)) return()
  view <- if (!inherits(curve, "decision_curve")) some(difference = chance(0.5))
  attempt("plot", c(list(curve), view), class = class(curve)[[1L]])
  export_diagnosis(curve)
}

diagnose_report <- function(task, args) {
  options <- if (task == "distribution") some(levels = chances(2L))
  report <- build("calibration_report", c(args, options), valid_report, times = 1L)
  if (is.null(report)) return()
  attempt("print", list(report, digits = 3L), class = "calibration_report")
  attempt("confint", list(report, level = chances(1L)), valid_limits, "calibration_report")
  export_diagnosis(report)
  summary <- attempt("summary", list(report), class = "calibration_report")
  for (fn in c("print", "knitr::knit_print")[!is.null(summary)]) {
    attempt(fn, list(summary), class = "summary.calibration_report", spoiling = 0)
  }
}

distribution_fit_episode <- function() {
  n <- row_count()
  x <- pick(make_pits(n), make_forecasts(n), make_forecasts(n), make_forecasts(n))
  if (is.null(x)) return()
  rows <- c(list(x = x), if (inherits(x, "predictive")) list(y = outcomes_of(x)))
  after <- fit_and_use("distribution", rows, pick(x, x, make_forecasts(n)))
  if (inherits(after, "predictive")) {
    ask_forecasts(after[seq_len(min(n, 5L))])
    if (chance(0.2)) export_forecasts(after)
    if (!is.null(rows$y) && chance(0.5)) rows$x <- after
    # Fits compose.
    if (chance(0.1)) fit_and_use("distribution", rows, after)
  }
  diagnose_rows("distribution", rows)
}

class_predictions <- function(n, classes, input) {
  size <- n * max(classes, 1L)
  x <- if (input == "prob") {
    chances(size)
  } else {
    spice(stats::rnorm(size) * units_of_measure(), extreme_doubles)
  }
  if (!classes) return(with_missing(x))
  x <- matrix(x, n, classes, dimnames = list(NULL, letters[seq_len(classes)]))
  x <- with_missing(if (input == "prob") x / rowSums(x) else x)
  pick(x, x, as.data.frame(x))
}

# Labels that follow the predictions perfectly, loosely, backwards or not at all.
class_labels <- function(x) {
  ranks <- matrix(rank(flat(x)) / length(flat(x)), NROW(x), NCOL(x))
  signal <- ranks * pick(1, 1, 1, -1, 0) + stats::rnorm(length(ranks), sd = pick(1e-9, 0.3, 0.3))
  if (NCOL(x) > 1L) return(factor(colnames(x)[max.col(signal, "first")], colnames(x)))
  happened <- spice(drop(signal > stats::median(signal)), c(TRUE, FALSE, NA))
  pick(happened, happened + 0)
}

classifier_episode <- function() {
  n <- row_count()
  classes <- pick(0L, 0L, 0L, 2L, 3L, 4L)
  input <- pick("prob", "score")
  task <- if (classes) "multiclass" else "binary"
  x <- class_predictions(n, classes, input)
  rows <- list(x = x, y = class_labels(x), input = input)
  if (!classes && chance(0.2)) rows[c("y", "event")] <- list(c("no", "yes")[rows$y + 1], "yes")
  fit_and_use(task, rows, class_predictions(n, classes, input))
  diagnose_rows(task, rows)
}

pav_episode <- function() {
  for (i in 1:10) {
    n <- row_count()
    numbers <- function() spice(stats::rnorm(n), extreme_doubles)
    options <- some(x = numbers(), weights = frequencies(n), decreasing = TRUE, .p = 0.5)
    build("pav", c(list(y = numbers()), options), valid_pav)
  }
}

out_of_fold_episode <- function() {
  n <- row_count()
  data <- data.frame(p = chances(n), site = pick_from(1:3, n))
  results <- pick(
    function(n) stats::runif(n), function(n) predictive("norm", mean = reals(n)),
    function(n) class_predictions(n, pick(2L, 2L, 3L), "prob"), function(n) junk()
  )
  fn <- function(train, test) results(NROW(test))
  each_row <- function(answer, args) stopifnot(NROW(answer) == nrow(args[[1L]]))
  for (i in 1:4) {
    options <- some(folds = pick(2L, n, data$site), strata = data$site, .p = 0.5)
    # An error in the user's own function is rightly theirs, so `fn` is never spoiled.
    attempt("out_of_fold", c(list(data), options), each_row, fixed = list(fn = fn))
  }
}
