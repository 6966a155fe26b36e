# Changes to the data that must not change the answer.
#
# A question takes a case and gives numbers, in the original rows' order and unit. A change takes a
# case and gives another, or NULL if it does not apply.

call_on <- function(fn, case, ...) do.call(fn, c(case$rows, case$options, list(...)))

prediction_numbers <- function(x, case) {
  x <- in_original_order(x, case)
  if (inherits(x, "predictive")) return(stats::quantile(x, c(0.07, 0.52, 0.93)) / case$unit)
  if (is.matrix(x)) x[, sort(colnames(x))] else x
}

repaired_rows <- function(case) {
  fit <- call_on("recalibrate", case)
  needed <- intersect(c("by", "covariates"), names(case$rows))
  do.call(stats::predict, c(list(fit, case$rows$x), case$rows[needed]))
}

ask_fit <- function(case) prediction_numbers(repaired_rows(case), case)

ask_error <- function(case) call_on("calibration_error", case)

in_outcome_units <- "^(crps|width_|pinball|wis|bias|rmse)"

table_numbers <- function(table, case) {
  table <- as.data.frame(table)
  labels <- lapply(Filter(Negate(is.numeric), table), as.character)
  table <- Filter(is.numeric, table[do.call(order, c(labels, list(numeric(nrow(table))))), ])
  # These come from a simulation that deals its random numbers out by unit.
  if (any(c("cluster", "weights") %in% names(case$rows))) {
    table[intersect(c("p_value", "error_floor", "lower", "upper"), names(table))] <- NULL
  }
  scaled <- grepl(in_outcome_units, names(table))
  table[scaled] <- table[scaled] / case$unit
  # A density has a unit and an atom's probability has none.
  if (inherits(case$rows$x, "predictive")) table[startsWith(names(table), "log_score")] <- NULL
  as.matrix(table)
}

ask_report <- function(case) table_numbers(call_on("calibration_report", case), case)

ask_curve <- function(case) table_numbers(call_on("calibration_curve", case), case)

ask_intervals <- function(case) {
  intervals <- stats::confint(call_on("calibration_report", case))
  intervals <- intervals[intervals$measure != "log_score", ]
  scaled <- grepl(in_outcome_units, intervals$measure)
  ends <- c("estimate", "lower", "upper", "se")
  intervals[scaled, ends] <- intervals[scaled, ends] / case$unit
  table_numbers(intervals, case)
}

shuffle_rows <- function(case) case_rows(case, sample.int(case$n))

shuffle_columns_and_levels <- function(case) {
  shuffle <- function(x) {
    if (is.factor(x)) return(factor(x, rev(levels(x))))
    if (is.data.frame(x)) return(list2DF(lapply(rev(x), shuffle)))
    if (is.matrix(x) && !is.object(x)) x[, rev(seq_len(ncol(x)))] else x
  }
  case$rows <- lapply(case$rows, shuffle)
  case
}

change_units <- function(case) {
  case <- in_unit_of(case, pick(1e-6, 0.3, 1e5))
  if (identical(case$options$weight_type, "sampling")) case$rows$weights <- 370 * case$rows$weights
  if (!is.null(case$rows$covariates)) case$rows$covariates$age <- 64 * case$rows$covariates$age + 9
  dates <- intersect(c("issued", "known"), names(case$rows))
  as_time <- pick(function(day) as.Date("2024-01-01") + day, function(day) .POSIXct(3600 * day))
  case$rows[dates] <- lapply(case$rows[dates], as_time)
  case
}

# The case with a copy of a row put first, to be altered.
add_row <- function(case) {
  case <- case_rows(case, c(sample.int(case$n, 1L), seq_len(case$n)))
  case$id[[1L]] <- 0L
  case
}

add_unused_row <- function(case) {
  # The tracker shares a date's step among its rows, before it knows which will get an outcome.
  if (isTRUE(case$options$track)) return(NULL)
  case <- add_row(case)
  if (!is.null(case$rows$weights)) {
    case$rows$weights[[1L]] <- 0
    if (case$task == "distribution") case$rows$y[[1L]] <- 1e30
  } else {
    case$rows$y <- take(case$rows$y, c(NA, seq_len(case$n) + 1L))
    case$options$na.rm <- TRUE
  }
  case
}

# Repeated rows can fall in different folds, so methods that cross-validate may differ. Rows that
# repeat their covariates too are taken for one case.
repeat_weighted_rows <- function(case) {
  counted <- identical(case$options$weight_type, "frequency") && is.null(case$rows$covariates)
  if (!counted || isTRUE(case$options$method %in% c("auto", "local"))) return(NULL)
  case <- case_rows(case, rep(seq_len(case$n), case$rows$weights))
  case$rows$weights[] <- 1
  case
}

changes <- list(
  "row order" = shuffle_rows, "column and level order" = shuffle_columns_and_levels,
  "units" = change_units, "an unused row" = add_unused_row, "repeating rows" = repeat_weighted_rows
)

# Optimisers stop at about this share of the answer's range.
same_numbers <- function(answer, expected, tolerance = 1e-4) {
  if (!identical(dim(answer), dim(expected)) || length(answer) != length(expected)) return(FALSE)
  gap <- abs(answer - expected)
  close <- answer == expected | gap <= tolerance * (1 + abs(expected))
  all(ifelse(is.na(expected), is.na(answer), close %in% TRUE))
}

check_invariance <- function(question, case, label = NULL) {
  expected <- attempt(question, list(case), spoiling = 0)
  if (is.null(expected)) return()
  for (name in sample(names(changes), 3L)) {
    changed <- changes[[name]](case)
    if (is.null(changed)) next
    check(question, list(changed), paste(case$task, label, "changes with", name), function(answer) {
      same_numbers(answer, expected)
    })
  }
}

with_method <- function(case) {
  method <- case$options$method <- pick_method(case$task)
  if (takes_covariates(case$task, method) && (method == "local" || chance(0.4))) {
    case <- with_covariates(case)
  }
  case
}

invariance_episode <- function() {
  case <- perhaps(ordinary_case(), with_weights, with_clusters, with_dates)
  question <- pick_from(paste0("ask_", c(rep("fit", 4L), "error", "report", "intervals", "curve")))
  if (question != "ask_error") case <- perhaps(case, with_groups)
  if (question == "ask_fit") case <- with_method(case)
  check_invariance(question, case, case$options$method)
}

# One absurd outcome, or one right prediction that is far from the others.
add_odd_row <- function(case) {
  case <- add_row(case)
  rows <- case$rows
  if (case$task == "binary") {
    rows$x[[1L]] <- 1e6
    rows$y[[1L]] <- "b"
  } else if (chance(0.5)) {
    rows$y[[1L]] <- 9.97e36
  } else {
    rows$x[1L] <- rows$x[1L] + 1e6
    rows$y[[1L]] <- rows$y[[1L]] + 1e6
  }
  replace(case, "rows", list(rows))
}

# NULL if there was a warning or a refusal, since either tells the user.
ask_unwarned_fit <- function(case) {
  tryCatch(
    ask_fit(case), recalibrate_warning = function(w) NULL, recalibrate_error = function(e) NULL
  )
}

odd_row_episode <- function() {
  case <- with_method(ordinary_case(pick("distribution", "distribution", "binary")))
  if (case$task == "binary") {
    case$rows$x <- stats::qlogis(case$rows$x)
    case$options$input <- "score"
  }
  expected <- attempt("ask_unwarned_fit", list(case), spoiling = 0)
  if (is.null(expected)) return()
  # One row in 60 may tip "auto" to another repair, but to none that is far off.
  allowed <- if (case$task == "binary") 0.08 else stats::sd(case$rows$y) / 2
  # Any added row deals the folds anew, which may take a local repair from half to full strength.
  loss <- function(p) -mean(log(ifelse(case$rows$y == "b", p, 1 - p)))
  fits_better <- function(p) {
    case$task == "binary" && !is.null(case$rows$covariates) && loss(p) < loss(expected)
  }
  what <- paste(case$task, case$options$method, "is swayed in silence by one odd row")
  check("ask_unwarned_fit", list(add_odd_row(case)), what, function(answer) {
    is.null(answer) || mean(abs(answer - expected)) <= allowed || fits_better(answer)
  })
}
