# What every model's adapter establishes about `newdata` before it trusts predict().

check_newdata <- function(newdata) {
  if (missing(newdata)) {
    abort("`newdata` is missing: give a data frame of rows that the model was not fitted to.")
  }
  if (!is.data.frame(newdata)) {
    abort("`newdata` must be a data frame, not ", show_type(newdata), ".")
  }
}

# No rows, or a predictor with no values, which is read in as flags and would upset predict().
nothing_to_predict <- function(newdata, terms) {
  predictors <- intersect(term_variables(stats::delete.response(terms)), names(newdata))
  !nrow(newdata) || any(vapply(as.list(newdata)[predictors], function(x) all(is.na(x)), NA))
}

term_variables <- function(terms) {
  vapply(as.list(attr(terms, "variables"))[-1L], deparse1, "")
}

# Runs another package's `code` on `newdata`.
with_model_errors <- function(code) {
  tryCatch(
    withCallingHandlers(code, simpleWarning = function(warning) {
      warn("The model in `x` warns about `newdata`: ", conditionMessage(warning))
      invokeRestart("muffleWarning")
    }),
    error = function(error) {
      abort("The model in `x` cannot predict for `newdata`: ", conditionMessage(error))
    }
  )
}

check_predicted_rows <- function(predicted, newdata) {
  if (NROW(predicted) != nrow(newdata)) {
    abort(
      "`newdata` has ", count_of(nrow(newdata), "row"), ", but the model gave ",
      count_of(NROW(predicted), "prediction"), ". Its variables must all be columns of `newdata`."
    )
  }
  predicted
}

# Each variable on the right of `terms`, and the expression `offset`, must take its value from its
# own row of `newdata`, and be of the type that it has in the model's `frame`, if that was kept.
check_predictors <- function(newdata, terms, offset = NULL, frame = NULL) {
  terms <- stats::delete.response(terms)
  calls <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1L]
  labels <- term_variables(terms)
  for (i in seq_along(calls)) {
    values <- row_values(calls[[i]], newdata, environment(terms), labels[[i]])
    check_same_type(values, frame[[labels[[i]]]], labels[[i]])
  }
  if (!is.null(offset)) row_values(offset, newdata, environment(terms), "offset")
  invisible()
}

# The value of `call` for each row. R looks in the workspace for whatever `newdata` lacks, and finds
# constants and the training rows alike. So a few rows are tried again, away from the others.
row_values <- function(call, newdata, env, label) {
  used <- all.vars(call)
  columns <- as.list(newdata)[intersect(used, names(newdata))]
  evaluate <- function(columns) suppressWarnings(eval(call, columns, env))
  values <- with_model_errors(evaluate(columns))
  outside <- mget(setdiff(used, names(columns)), env, ifnotfound = list(NULL), inherits = TRUE)
  lacking <- names(outside)[vapply(outside, NROW, 1) > 1]
  if (!length(columns) || NROW(values) != nrow(newdata)) {
    abort_outside_newdata(if (length(lacking)) lacking else label)
  }
  if (is.name(call) || follows_rows(values, columns, evaluate)) return(values)
  if (length(lacking)) abort_outside_newdata(lacking)
  abort(
    "The model's ", show_names(label), " depends on the other rows of `newdata`, so it would not ",
    "mean what it did in the fit. Compute it as a column before fitting."
  )
}

abort_outside_newdata <- function(label) {
  abort(
    "The model takes ", show_names(label), " from outside `newdata`, so its forecasts would not ",
    "be for these rows. Its variables must all be columns of `newdata`, as after ",
    "`lm(y ~ x, data)` and not `lm(data$y ~ data$x)`."
  )
}

# Each trial is one row, on both sides of a copy with other numbers. One that fails, as relevel()
# does without its level, shows nothing either way.
follows_rows <- function(values, columns, evaluate) {
  row_of <- function(x, i) as.vector(if (length(dim(x)) == 2L) as.matrix(x[i, ]) else x[i])
  # strata() pads its labels to the longest.
  plain <- function(x) if (is.character(x)) gsub(" ", "", x, fixed = TRUE, useBytes = TRUE) else x
  tried <- unique(round(seq(1, NROW(values), length.out = min(NROW(values), 5L))))
  all(vapply(tried, function(i) {
    trial <- lapply(columns, function(x) {
      x <- slice(x, c(i, i, i))
      if (is.numeric(x)) x + c(0L, 1L, 0L) else x
    })
    alone <- tryCatch(evaluate(trial), error = function(error) NULL)
    if (is.null(alone)) return(TRUE)
    same <- function(at) isTRUE(all.equal(plain(row_of(alone, at)), plain(row_of(values, i))))
    NROW(alone) == 3L && same(1L) && same(3L)
  }, NA))
}

# A model matrix holds a date as days and a time as seconds, and asks no questions.
check_same_type <- function(values, fitted, label) {
  if (is.null(fitted) || all(is.na(values))) return(invisible())
  if (predictor_type(values) != predictor_type(fitted)) {
    abort(
      show_names(label), " holds ", predictor_type(values), " in `newdata`, but the model was ",
      "fitted to ", predictor_type(fitted), ". Convert it."
    )
  }
}

predictor_type <- function(x) {
  if (is.factor(x) || is.character(x)) return("labels")
  if (inherits(x, "integer64")) return("64-bit integers")
  if (inherits(x, "Date")) return("dates")
  if (inherits(x, "POSIXt")) return("date-times")
  if (inherits(x, "difftime")) return(paste("durations in", units(x)))
  switch(typeof(x), logical = "flags", integer = , double = "numbers", paste(typeof(x), "values"))
}

# The predictors of `newdata`, with the expression `offset` where model.offset() finds it.
new_model_frame <- function(terms, newdata, offset = NULL, levels = NULL) {
  terms <- stats::delete.response(terms)
  with_model_errors({
    frame <- stats::model.frame(terms, newdata, na.action = stats::na.pass, xlev = levels)
    frame[["(offset)"]] <- eval(offset, newdata, environment(terms))
    frame
  })
}

check_known_levels <- function(values, levels, label, advice = "Leave out those rows.") {
  unseen <- setdiff(as.character(unique(values)), c(levels, NA))
  if (length(unseen)) {
    abort(
      "`newdata` has levels of ", show_names(label), " that the model never saw: ",
      show_values(unseen), ". ", advice
    )
  }
}

# The rows of `design` whose aliased columns are not the same mix of the others as in the training
# rows, of which `fitted` is the QR decomposition.
undetermined_rows <- function(fitted, design) {
  if (fitted$rank == ncol(design)) return(integer())
  design <- design[, fitted$pivot, drop = FALSE]
  kept <- seq_len(ncol(design)) <= fitted$rank
  r <- qr.R(fitted)[seq_len(fitted$rank), , drop = FALSE]
  mix <- qr.coef(qr(r[, kept, drop = FALSE], tol = 0), r[, !kept, drop = FALSE])
  gap <- design[, !kept, drop = FALSE] - design[, kept, drop = FALSE] %*% mix
  size <- rowSums(abs(design[, kept, drop = FALSE])) %o% apply(abs(mix), 2L, max, 0)
  rows <- which(rowSums(abs(gap) > 1e-7 * size) > 0)
  if (length(rows)) {
    warn(
      "`x` is rank-deficient, and cannot determine ", count_of(length(rows), "row"),
      " of `newdata` (first row ", rows[[1L]], "). Those forecasts are missing."
    )
  }
  rows
}

# `values` with the levels, codes and contrasts of the training rows' `fitted`.
coded_as_fitted <- function(values, fitted, label) {
  if (all(is.na(values))) return(slice(fitted, rep(NA_integer_, NROW(values))))
  check_same_type(values, fitted, label)
  if (predictor_type(fitted) != "labels") return(values)
  check_known_levels(values, as.character(unique(fitted)), label)
  fitted[match(as.character(values), as.character(fitted))]
}
