# A report's summary for a reader.

#' A report's table and sentences, for a reader
#'
#' Sets out a [calibration_report()] as a paper would: a table of the measures with their confidence
#' intervals, and a paragraph that gives the numbers of rows and events, the main estimates, the
#' test's result and the estimators.
#'
#' In R Markdown or Quarto, a chunk that holds `summary(report)` gives the table and the sentences
#' in HTML, PDF or Word. For the table alone, or to add a caption, use
#' `knitr::kable(summary(report))`.
#'
#' Up to four forecasts and groups stand side by side. Up to 24 get a line each, with fewer
#' measures. More groups are summed up by their median and range. Beyond six, the paragraph counts
#' the faults, and names the clearest if it survives Bonferroni's correction. For some groups in
#' full, summarise those rows of the report.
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
  paragraphs <- report_paragraphs(object, details, level)
  structure(
    list2DF(columns), class = c("summary.calibration_report", "data.frame"),
    sentences = paragraphs,
    footnote = paste(collapse = " ", c(
      bracket_note(table, level),
      if (any(endsWith(shown, "_diff"))) {
        paste0("Differences are from ", encodeString(details$baseline), ".")
      },
      if (any(shown %in% names(abbreviations))) {
        sentence(paste(abbreviations[names(abbreviations) %in% shown], collapse = "; "))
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

bracket_note <- function(table, level) {
  if (table$layout == "range") return("The table has the median and range over the groups.")
  shown <- any(grepl("[0-9%] to -?[0-9]", table$cells))
  if (shown) sprintf("Brackets hold %.13g%% confidence intervals.", 100 * level)
}
