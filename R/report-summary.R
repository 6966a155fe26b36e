# Printing a report, and its summary for a reader.

#' @rdname calibration_report
#' @param digits A whole number: about how many significant digits to print.
#' @export
print.calibration_report <- function(x, ..., digits = 3L) {
  digits <- check_count(digits, "digits", 1L, 21L)
  details <- report_details(x)
  # Subsetting columns drops the details, and leaves an ordinary table.
  if (is.null(details) || !nrow(x)) {
    print(as.data.frame(x), digits = digits)
    return(invisible(x))
  }
  measures <- stats::setNames(nm = names(ordered_measures(x, details)))
  # Only two columns have room for their intervals.
  table <- report_table(x, details, measures, digits, if (nrow(x) <= 2L) 0.95, most_beside)
  norm <- c(squared = "mean squared", absolute = "mean absolute", max = "largest")[attr(x, "norm")]
  hidden <- setdiff(names(x), c(names(report_keys(x)), "fault", unlist(dimnames(table$cells))))
  paragraphs <- report_paragraphs(x, details, 0.95, fault_opening)
  writeLines(c(
    paste0("Calibration report", sprintf(" (error: %s gap)", norm)), "",
    table_lines(table$cells), "",
    wrap_lines(paragraphs), "",
    wrap_lines(exdent = 0L, paste(collapse = " ", c(
      bracket_note(table, paragraphs, details, 0.95),
      if (length(hidden)) {
        paste0("as.data.frame() has ", count_of(length(hidden), "more column"), ".")
      },
      "See summary(), confint() and ?glossary."
    )))
  ))
  invisible(x)
}

fault_opening <- function(name, fault, p) {
  paste0(
    "Fault", if (nzchar(name)) " of ", name, ": ", fault,
    if (!is.na(p)) paste0(" (", p_clause(p), ")")
  )
}

prose_opening <- function(name, fault, p) {
  subject <- if (nzchar(name)) paste0("For ", name, ", the") else "The"
  if (is.na(p)) return(paste(subject, "calibration is not tested"))
  found <- if (p < 0.05) "a fault" else "no fault"
  paste0(
    subject, " test of calibration finds ", found, " (", p_clause(p), ")",
    if (p < 0.05) paste0(": ", fault)
  )
}

#' A report's table and sentences, for a reader
#'
#' Sets out a [calibration_report()] as a paper would: the measures that tell, under their full
#' names and with confidence intervals, and then in words what is wrong, how large a fault the data
#' still allow, and whether each forecast beats the first.
#'
#' In R Markdown or Quarto, a chunk that holds `summary(report)` gives the table and the sentences
#' in HTML, PDF or Word. For the table alone, or to add a caption, use
#' `knitr::kable(summary(report))`.
#'
#' Up to four forecasts and groups stand side by side. Up to 24 get a line each, with fewer
#' measures. More groups are summed up by their median and range. Beyond six, the sentences count
#' the faults and name the clearest, if it survives Holm's correction for the number of groups. For
#' some groups in full, summarise those rows of the report.
#'
#' @inheritParams confint.calibration_report
#' @param digits A whole number: about how many significant digits the table shows.
#' @param x The result of `summary()`.
#' @param ... Must be empty for `summary()`; ignored otherwise.
#' @return A data frame of text, of class `summary.calibration_report`. Its attribute `sentences`
#'   has the paragraphs, and `footnote` has the note for the table. For numbers, use
#'   [confint()][confint.calibration_report].
#' @seealso [glossary], and `vignette("validation")`.
#' @examples
#' set.seed(1)
#' truth <- rnorm(600, -1)
#' y <- runif(600) < plogis(truth)
#' summary(calibration_report(list(overfitted = plogis(1.6 * truth), shrunk = plogis(truth)), y))
#' @export
summary.calibration_report <- function(object, ..., level = 0.95, digits = 3L) {
  check_no_dots(...)
  level <- check_confidence(level)
  digits <- check_count(digits, "digits", 1L, 21L)
  details <- check_report(object)
  if (!nrow(object)) abort("`object` has no rows to summarise.")
  measures <- ordered_measures(object, details)
  measures <- measures[!is.na(measures)]
  table <- report_table(object, details, measures, digits, level, beside = 4L)
  listed <- table$layout == "listed"
  shown <- names(measures)[measures %in% unlist(dimnames(table$cells))]
  heads <- sub("\n", ", ", colnames(table$cells), fixed = TRUE)
  columns <- c(
    list(rownames(table$cells)), lapply(seq_along(heads), function(j) unname(table$cells[, j]))
  )
  stub <- if (!listed) "Measure" else if (length(attr(object, "groups"))) "Group" else "Forecast"
  unnamed <- if (table$layout == "range") "Median (range)" else "Estimate"
  names(columns) <- c(stub, replace(heads, !nzchar(heads), unnamed))
  paragraphs <- report_paragraphs(object, details, level, prose_opening)
  structure(
    list2DF(columns), class = c("summary.calibration_report", "data.frame"),
    sentences = paragraphs,
    footnote = paste(collapse = " ", c(
      bracket_note(table, paragraphs, details, level),
      if (any(endsWith(shown, "_diff"))) {
        paste0(
          "Differences are from ", encodeString(details$baseline), "; lower scores are better."
        )
      },
      if (any(shown %in% names(abbreviations))) {
        paste0(paste(abbreviations[names(abbreviations) %in% shown], collapse = "; "), ".")
      }
    ))
  )
}

#' @rdname summary.calibration_report
#' @export
print.summary.calibration_report <- function(x, ...) {
  if (is.null(attr(x, "sentences"))) return(NextMethod())
  cells <- as.matrix(as.data.frame(x)[-1L])
  rownames(cells) <- x[[1L]]
  # Long names break in two, so that more columns fit.
  long <- nchar(colnames(cells)) > apply(nchar(cells), 2L, max, 0L)
  colnames(cells)[long] <- sub("^(.*[^=]) ([^=]+)$", "\\1\n\\2", colnames(cells)[long])
  paragraphs <- lapply(c(attr(x, "footnote"), attr(x, "sentences")), wrap_lines, exdent = 0L)
  writeLines(c(table_lines(cells), unlist(lapply(paragraphs, function(lines) c("", lines)))))
  invisible(x)
}
