# Recipes for data frames and models, pools, hubs' tables and validation studies.

# `y` is an event with risk `p`, and `size` a number with the point prediction `guess`.
study_rows <- function(n) {
  p <- with_missing(chances(n))
  guess <- reals(n)
  data.frame(
    p = p, y = stats::runif(n) < p, guess = guess, size = with_missing(guess + reals(n)),
    site = group_ids(n)
  )
}

table_episode <- function() {
  rows <- study_rows(row_count())
  model <- pick_from(state$partners$regressions)[[1L]]
  newdata <- data.frame(x = rows$p, site = pick_from(c("1", "2"), nrow(rows)))
  newdata$y <- counts(nrow(rows)) + 1
  args <- pick(list(y ~ p, rows), list(size ~ guess, rows), list(model, newdata))
  args <- c(args, some(by = "site", cluster = "site", .p = 0.15), na.rm = chance(0.8))
  attempt("calibration_report", args, valid_report)
  fit <- build("recalibrate", args, valid_fit)
  if (is.null(fit)) return()
  inspect_fit(fit)
  each_row <- function(answer, args) stopifnot(NROW(answer) == NROW(args[[2L]]))
  for (type in list(NULL, pick("prob", "class", "numeric", "pred_int", "quantile"))) {
    build("predict", c(list(fit, args[[2L]]), type = type), each_row, "recalibration")
  }
  attempt("generics::augment", list(fit, args[[2L]]), each_row, "recalibration")
}

pool_episode <- function() {
  n <- row_count()
  numbers <- chance(0.6)
  member <- function() if (numbers) make_forecasts(n, 1) else class_predictions(n, 0L, "prob")
  members <- list(a = member(), `b %s` = member())
  if (any(vapply(members, is.null, NA))) return()
  rows <- list(x = members, y = if (numbers) outcomes_of(members$a) else class_labels(members$a))
  if (numbers) {
    options <- some(weights = pick(scales(2L), matrix(chances(2L * n), n, 2L)), type = "quantile")
    pool <- build("predictive_pool", c(list(members), options), valid_forecasts)
    if (length(pool)) ask_forecasts(utils::head(pool, 3L))
    past <- matrix(with_missing(reals(5L * n)), n, 5L)
    attempt("simulate", list(members$a, 5L, like = past), valid_each, "predictive")
  }
  attempt("recalibrate_online", c(rows, row_dates(n), na.rm = TRUE))
  fit <- build("recalibrate", c(rows, row_options(n)), valid_fit)
  if (is.null(fit)) return()
  inspect_fit(fit)
  attempt("weights", list(fit), function(answer, args) stopifnot(!anyNA(answer)), "recalibration")
  build("predict", list(fit, rev(members)), function(answer, args) NULL, "recalibration")
}

hub_episode <- function() {
  long <- expand.grid(
    output_type_id = pick(c("0.1", "0.5", "0.9"), chances(3L)), week = seq_len(pick(0L, 1L, 4L)),
    model = pick(c("a", "b"), c("%s\n", ""), c("week", NA))
  )
  long$value <- with_missing(sort(reals(nrow(long))))
  table <- build("forecast_table", c(list(long), some(models = "model", .p = 0.5)), valid_table)
  if (!is.null(table)) attempt("generics::tidy", list(table), valid_table, "forecast_table")
}

study_episode <- function() {
  n <- pick(row_count(), 120L)
  rows <- study_rows(n)
  args <- list(x = rows$p, y = rows$y, na.rm = TRUE)
  report <- attempt("calibration_report", c(args, by = list(rows$site)), valid_report, spoiling = 0)
  if (!is.null(report)) {
    build("calibration_heterogeneity", list(report, level = chances(1L)), valid_table)
    attempt("plot", list(report), class = "calibration_report")
  }
  imputed <- list(
    x = c(rows$p, pick(rows$p, chances(n))), y = rep(rows$y, 2L), na.rm = TRUE,
    imputation = rep(1:2, each = n)
  )
  build("calibration_report", imputed, valid_report)
  attempt("calibration_curve", imputed, valid_table)
  attempt("recalibrate", imputed, valid_fit)
  attempt("label_sets", c(args, list(newdata = rows$p, level = chances(1L))))
  # An error in the user's own function is rightly theirs, so `fn` is never spoiled.
  stated <- list(fn = function(train, test) rep(0.3, NROW(test)) + stats::runif(NROW(test)) / 2)
  attempt("calibration_bootstrap", list(rows, y = rows$y, times = 3L), valid_table, fixed = stated)
}
