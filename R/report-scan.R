# Printing and plotting a scan. Its attribute `details` has an element for each row, found by the
# row's key, so that the table may be sorted or subsetted.

scan_columns <- c("covariate", "where", "n", "fault", "p_value")

# The columns that say which forecast and group a row is about.
scan_labels <- function(x) {
  as.list(x)[intersect(c("forecast", attr(x, "groups")), names(x))]
}

scan_keys <- function(x) {
  group_names(c(scan_labels(x), list(x$covariate)))
}

# NULL if the table has lost what they need.
scan_details <- function(x) {
  details <- attr(x, "details")
  whole <- all(scan_columns %in% names(x)) && is.numeric(x$p_value)
  at <- if (whole) match(scan_keys(x), names(details))
  if (length(at) && !anyNA(at)) details[at]
}

scan_level <- 0.05

# "age 71 to 94: too narrow"
scan_titles <- function(x) {
  labels <- scan_labels(x)
  prefix <- if (length(labels)) paste0("[", group_names(labels), "] ")
  encodeString(paste0(prefix, x$covariate, " ", x$where, ": ", x$fault))
}

#' @export
print.calibration_scan <- function(x, ...) {
  details <- scan_details(x)
  if (is.null(details)) return(NextMethod())
  flagged <- which(x$p_value <= scan_level)
  shown <- utils::head(flagged, 10L)
  others <- encodeString(setdiff(x$covariate[!is.na(x$p_value)], x$covariate[flagged]))
  unsearched <- encodeString(setdiff(x$covariate, x$covariate[!is.na(x$p_value)]))
  listed <- function(label, names) {
    if (length(names)) strwrap(paste(label, toString(names)), exdent = 2L)
  }
  findings <- sprintf(
    "  %s (%s, p = %.3f)\n    %s", scan_titles(x)[shown], vapply(x$n[shown], count_of, "", "row"),
    x$p_value[shown], vapply(details[shown], describe_scan_cells, "")
  )
  writeLines(c(
    if (length(flagged)) {
      "The predictions are more off here than elsewhere (p allows for the search):"
    } else {
      "No range or level is clearly more off than the rest."
    },
    findings,
    if (length(flagged) > length(shown)) {
      paste("  and", length(flagged) - length(shown), "more: see as.data.frame()")
    },
    listed("Nothing stands out in:", others), listed("No groups to compare in:", unsearched),
    wrap_lines(kind_traits(attr(x, "task"))[["scan_note"]], exdent = 0L)
  ))
  invisible(x)
}

describe_scan_cells <- function(details) {
  percents <- function(rows) {
    means <- vapply(rows[c("observed", "stated")], weighted_mean, 1, rows$weight)
    sprintf("%.2g%%", 100 * means)
  }
  here <- percents(details$cells[details$cells$inside, ])
  rest <- percents(details$cells[!details$cells$inside, ])
  text <- sprintf(
    "%s: %s here (stated %s), %s elsewhere (%s)", details$measure, here[[1L]], here[[2L]],
    rest[[1L]], rest[[2L]]
  )
  gsub("1e+02%", "100%", text, fixed = TRUE)
}
