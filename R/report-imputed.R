# One report, curve, error or scan from those of several imputed data sets.

# The results must have the same rows.
check_alike_results <- function(each, keys = report_keys) {
  if (length(unique(lapply(each, function(result) unique(group_names(keys(result)))))) > 1L) {
    abort("The imputed data sets differ in their groups or classes. Each must hold every row.")
  }
}

# A matrix with a column for each imputation.
across_imputations <- function(each, column) {
  do.call(cbind, lapply(each, `[[`, column))
}

pool_errors <- function(each) {
  check_alike_results(each)
  replace(each[[1L]], "error", list(rowMeans(across_imputations(each, "error"))))
}

pool_reports <- function(each) {
  check_alike_results(each)
  report <- each[[1L]]
  details <- attr(report, "details")
  for (measure in details$measures) report[[measure]] <- rowMeans(across_imputations(each, measure))
  report$p_value <- apply(across_imputations(each, "p_value"), 1L, pool_p_values)
  if ("p_anytime" %in% names(report)) {
    report$p_anytime <- apply(across_imputations(each, "p_anytime"), 1L, max)
  }
  report$fault <- pool_faults(across_imputations(each, "fault"), report$p_value)
  tables <- function(field) lapply(each, function(report) attr(report, "details")[[field]])
  details$intervals <- pool_details(tables("intervals"), c("row", "measure"))
  details["findings"] <- list(pool_details(tables("findings"), c("row", "what", "about")))
  details["notes"] <- list(pool_notes(tables("notes")))
  for (measure in unique(details$intervals$measure)) {
    own <- details$intervals[details$intervals$measure == measure, ]
    report[[measure]][own$row] <- own$estimate
    if (endsWith(measure, "_diff")) report[[sub("_diff$", "_se", measure)]][own$row] <- own$se
  }
  details$imputations <- length(each)
  details$ids <- row_ids(report, details$measures)
  structure(report, details = details)
}

# The commonest of each row's `faults`, where the pooled test finds one.
pool_faults <- function(faults, p_values) {
  vapply(seq_along(p_values), function(row) {
    named <- faults[row, faults[row, ] != no_fault]
    if (is.na(p_values[[row]])) return("not tested")
    if (p_values[[row]] >= 0.05 || !length(named)) no_fault else names(which.max(table(named)))
  }, "")
}

# Pools the intervals that all `tables` have, as `keys` tell.
pool_details <- function(tables, keys) {
  all <- do.call(rbind, tables)
  if (is.null(all)) return(NULL)
  rows <- split(seq_len(nrow(all)), in_order(group_names(all[keys])))
  rows <- rows[lengths(rows) == length(tables)]
  if (!length(rows)) return(NULL)
  stack_tables(lapply(rows, function(at) {
    pooled <- pool_interval(all[at, ])
    c(
      lapply(
        setdiff_named(all, pooled), function(x) if (is.double(x)) mean(x[at]) else x[at[[1L]]]
      ), pooled
    )
  }))
}

# Notes may quote a set's own figures, so the first set's stand for all.
pool_notes <- function(tables) {
  all <- do.call(rbind, tables)
  if (is.null(all)) return(NULL)
  first <- seq_len(nrow(all)) <= NROW(tables[[1L]])
  all[first | (all$kind == "untested" & !duplicated(all[c("row", "kind")])), ]
}

pool_scans <- function(each) {
  keys <- scan_keys(each[[1L]])
  each <- lapply(each, function(scan) scan[match(keys, scan_keys(scan)), ])
  # Twice the median of any p-values is one too (Rueger 1978).
  p_values <- pmin(2 * apply(across_imputations(each, "p_value"), 1L, stats::median), 1)
  scan <- replace(each[[1L]], "p_value", list(p_values))
  labels <- scan_labels(scan)
  scan[order(if (length(labels)) in_order(group_names(labels)) else 0 * p_values, p_values), ]
}

pool_curves <- function(each) {
  first <- each[[1L]]
  if (inherits(first, "calibration_timeline")) {
    abort("`type = \"time\"` takes no `imputation`. Draw one imputed set at a time.")
  }
  keys <- function(curve) c(report_keys(curve), list(character(nrow(curve))))
  check_alike_results(each, keys)
  parts <- lapply(each, function(curve) split(curve, in_order(group_names(keys(curve)))))
  decision <- inherits(first, "decision_curve")
  about_curve <- decision || isTRUE(curve_style(first)$estimate)
  pooled <- lapply(seq_along(parts[[1L]]), function(part) {
    curves <- lapply(parts, `[[`, part)
    if (decision) pool_decision_curve(curves) else pool_curve(curves, about_curve)
  })
  `rownames<-`(do.call(rbind, pooled), NULL)
}

pool_decision_curve <- function(curves) {
  read <- function(column) across_imputations(curves, column)
  benefit <- read("net_benefit")
  band <- pool_band(benefit, benefit, read("lower"), read("upper"), stats::qnorm(0.975))
  columns <- c(list(net_benefit = rowMeans(benefit), treat_all = rowMeans(read("treat_all"))), band)
  replace(curves[[1L]], names(columns), columns)
}

# A simultaneous band for a smooth curve spans about this many standard errors.
simultaneous_multiple <- 2.8

# Each set's gaps from the diagonal are read at the same predictions, and averaged.
pool_curve <- function(curves, about_curve) {
  curve <- shared_points(curves)
  at <- curve$predicted
  gaps <- function(column) {
    do.call(cbind, lapply(curves, function(own) {
      drop(
        read_curve(
          unique(own$predicted), (own[[column]] - own$predicted)[!duplicated(own$predicted)], at
        )
      )
    }))
  }
  observed <- gaps("observed")
  multiple <- if (about_curve) stats::qnorm(0.975) else simultaneous_multiple
  band <- pool_band(observed, about_curve * observed, gaps("lower"), gaps("upper"), multiple)
  columns <- lapply(c(list(observed = rowMeans(observed)), band), `+`, at)
  if (!isTRUE(curve_style(curve)$unbounded)) columns <- lapply(columns, clamp, 0, 1)
  replace(curve, names(columns), columns)
}

# The first curve, at points that stand for the predictions of all.
shared_points <- function(curves) {
  first <- curves[[1L]]
  if (is.null(first[["n"]])) return(first)
  all <- stack_tables(lapply(curves, `[`, intersect(c("predicted", "n", "events"), names(first))))
  all <- all[order(all$predicted), ]
  run <- ceiling(seq_len(nrow(all)) / nrow(all) * nrow(first) - 1e-9)
  all$predicted <- all$predicted * all$n
  sums <- rowsum(all, run) / length(curves)
  sums$predicted <- sums$predicted / sums$n
  replace(first, names(sums), sums)
}

# Widens the limits about `centres` by the variance of `estimates` between imputations.
pool_band <- function(estimates, centres, lower, upper, multiple) {
  m <- ncol(estimates)
  between <- (1 + 1 / m) * rowSums((estimates - rowMeans(estimates))^2) / (m - 1)
  multiple <- stats::qt(stats::pnorm(multiple), m - 1)
  reach <- function(limits) sqrt(rowMeans((limits - centres)^2) + multiple^2 * between)
  list(lower = rowMeans(centres) - reach(lower), upper = rowMeans(centres) + reach(upper))
}
