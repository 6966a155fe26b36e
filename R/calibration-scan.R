#' Find where predictions are off
#'
#' Predictions can be right on average and wrong for everyone. This searches the covariates for the
#' range or level where they are most off, and says how.
#'
#' Read the first row. A small `p_value` says that the predictions are more off there than
#' elsewhere. It allows for the whole search: if they are equally good, or equally bad, everywhere,
#' the chance that any row falls to 0.05 is about 5%. A fault that is the same everywhere is for
#' [calibration_report()] to find. Covariates that go together are flagged together, so the first
#' row marks a place, and need not be the cause.
#'
#' The `fault` is the predictions', against those for the other rows: `"too low"` means that
#' outcomes come out higher, and `"too narrow"` that they fall in the tails more often.
#'
#' @section How it searches:
#' The groups are a factor's levels (the commonest 100), and for numbers and dates every range
#' between their eighths. Each needs 20 rows, inside and outside. Covariates are searched one at a
#' time; to look at a combination, add it as a column.
#'
#' For distributions, the [pit_values()] in a group are compared with the others for shift and for
#' spread. For a binary classifier, outcomes are compared among rows with like predictions. So a
#' covariate that the prediction gives away, such as a model's only input, shows nothing here: its
#' faults are those of the [calibration_curve()].
#'
#' The largest standardised difference is ranked among 999 that chance would give (Westfall and
#' Young 1993), so the smallest p-value is 0.001. Up to 5,000 independent rows are permuted. For
#' more rows, sampling weights, counts and other atoms, the signs of their contributions are
#' flipped, and so are those of whole clusters or blocks of dates. At least 16 of these are needed,
#' and with fewer than about 50 only a plain fault will show. R's random number generator is not
#' used.
#'
#' @param x The predictions: a [predictive] vector, [pit_values], or a binary classifier's numeric
#'   vector; or a named list of such predictions of the same outcomes.
#' @param covariates A data frame of at most 50 columns of numbers, dates, flags, factors or text,
#'   with a row for each prediction; or beside a data frame, a formula such as `~ age + sex`.
#' @param ... Must be empty.
#' @param by A vector, or a data frame of vectors: each row's group. Each group, like each element
#'   of a list in `x`, gets a search of its own, and its p-values allow for that search alone.
#' @inheritParams recalibrate
#' @return A data frame of class `calibration_scan`, which has a
#'   [plot()][plot.calibration_scan]. It has a row for each covariate, the worst first:
#'   * `covariate`: its name;
#'   * `where`: the range or level in which the predictions are most off, as text;
#'   * `n`: the number of rows there;
#'   * `fault`: `"too low"`, `"too high"`, `"too narrow"` or `"too wide"`;
#'   * `p_value`: for the covariate's largest difference, allowing for the search.
#'
#'   A covariate with no group to compare has `NA` in all of these but its name. Columns for the
#'   forecast and the group come first, where they apply.
#' @references Westfall, P. H. and Young, S. S. (1993). *Resampling-Based Multiple Testing*. Wiley.
#' @seealso [local-method], to repair what it finds.
#' @examples
#' # The noise grows with age, and the forecasts do not know it
#' set.seed(1)
#' people <- data.frame(age = sample(18:94, 800, TRUE), region = sample(c("N", "S"), 800, TRUE))
#' y <- rnorm(800, sd = ifelse(people$age > 70, 2, 1))
#' scan <- calibration_scan(predictive("norm", mean = 0, sd = 1), y, people)
#' scan
#' plot(scan)
#' @export
calibration_scan <- function(x, y, covariates, ..., data = NULL, weights = NULL, by = NULL,
                             na.rm = FALSE, event = NULL, input = NULL, weight_type = NULL,
                             cluster = NULL, issued = NULL, known = NULL, horizon = NULL,
                             resolution = NULL, censored = NULL, censoring = NULL,
                             imputation = NULL) {
  check_no_dots(...)
  given <- read_call(environment(), parent.frame())
  if (is.null(given$about[["covariates"]])) {
    abort(
      "`covariates` is missing: give a data frame with a row for each prediction. After PITs, ",
      "which need no `y`, name it: `covariates =`."
    )
  }
  diagnose_call(given, na.rm, pool_scans, scan_forecasts)
}

scan_forecasts <- function(sets) {
  scans <- once_each(lapply(sets, function(data) {
    check_covariates(data)
    map_groups(data, scan_rows)
  }))
  stack <- function(part) {
    stack_diagnoses(lapply(scans, lapply, `[[`, part), sets, "calibration_scan")
  }
  result <- stack("table")
  if (all(is.na(result$p_value))) {
    abort(
      "`covariates` has no range or level to compare: that takes ", min_scan_rows, " rows inside ",
      "it and as many outside. Use more rows, or covariates that vary."
    )
  }
  details <- unlist(unlist(lapply(scans, lapply, `[[`, "details"), FALSE), FALSE, FALSE)
  structure(result, details = stats::setNames(details, scan_keys(result)))
}

# The `table` for one forecast and group, and for print() and plot() each covariate's `details`.
scan_rows <- function(data) {
  scores <- kind_scan(data)
  cuts <- Filter(Negate(is.null), lapply(data$covariates, scan_groups, data))
  tests <- if (length(cuts)) scan_tests(cuts, scores, data)
  details <- lapply(stats::setNames(nm = names(cuts)), function(name) {
    p_values <- vapply(tests, function(test) {
      (1 + sum(test$maxima >= max(abs(test$z[[name]])) * (1 - 1e-9))) / (scan_draws + 1)
    }, 1)
    z <- tests[[which.max(p_values)]]$z[[name]]
    c(worst_group(cuts[[name]], z, scores, data), list(p_value = max(p_values), z = max(abs(z))))
  })
  column <- function(field, blank) {
    vapply(names(data$covariates), function(name) details[[name]][[field]] %||% blank, blank)
  }
  table <- list(
    covariate = names(data$covariates), where = column("where", NA_character_),
    n = column("n", NA_real_), fault = column("fault", NA_character_),
    p_value = column("p_value", NA_real_)
  )
  worst <- order(table$p_value, -column("z", NA_real_))
  list(table = lapply(table, slice, worst), details = unname(details[table$covariate[worst]]))
}

# A group and the rest differ from each other equally, so the one to name is the one that is also
# off from what was stated, in the same direction.
worst_group <- function(cut, z, scores, data) {
  weights <- row_weights(data)
  in_cells <- function(x) rowsum(weights * x, cut$cells)
  in_groups <- function(x) crossprod(cut$groups, in_cells(x))
  variances <- in_groups(weights^is_sampled(data)) %*% crossprod(weights, scores$absolute^2)
  off <- sign(z) * in_groups(scores$absolute) / sqrt(pmax(variances / sum(weights), 1e-300))
  # Among groups that are both, the larger difference marks the range better.
  merit <- pmin(abs(z), 1.5 * off) + 0.01 * off
  best <- arrayInd(which.max(merit), dim(merit))
  kind <- best[[2L]]
  inside <- cut$groups[, best[[1L]]] > 0
  sums <- unname(in_cells(cbind(1, scores$observed[, kind], scores$stated[, kind])))
  list(
    where = describe_range(cut, best[[1L]]), fault = scores$faults[kind, 1L + (z[best] > 0)],
    n = row_count(
      take_rows(data[names(data) %in% c("x", "weights", "weighting")], inside[cut$cells])
    ),
    kind = cut$kind, measure = scores$measures[[kind]],
    cells = list2DF(list(
      at = cut$middle %||% replace(cut$low, is.na(cut$low), "(other)"), inside = inside,
      weight = sums[, 1L], observed = sums[, 2L] / sums[, 1L], stated = sums[, 3L] / sums[, 1L]
    ))
  )
}
