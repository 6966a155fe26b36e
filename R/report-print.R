# Printing a report: the verdict, then a few numbers beside their ideals.

# More rows of a report than this get a line each in the table, and no verdict of their own.
most_verdicts <- 3L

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
  few <- nrow(x) <= most_verdicts
  measures <- ordered_measures(x, details)
  measures <- measures[headline_measures(names(measures), "points" %in% details$findings$what)]
  table <- if (few) {
    table_lines(verdict_cells(x, details, measures, digits))
  } else {
    listing_lines(x, details, measures, digits)
  }
  writeLines(c(
    wrap_lines(report_heading(x, details)),
    if (few) verdict_lines(x, details) else digest_lines(x, details), "", table, "",
    wrap_lines(exdent = 0L, paste(collapse = " ", c(
      note_sentences(x, details, c("clusters", "note", "advice")),
      if (few && any(vapply(seq_len(nrow(x)), has_stray_interval, NA, x, details))) {
        "The test weighs all measures together; one of them can miss its ideal by chance."
      },
      "summary() has more, and ?glossary explains."
    )))
  ))
  invisible(x)
}

report_heading <- function(report, details) {
  counts <- report_counts(report, details)
  paste0(
    "Calibration of ", report_subject(report), ": ", count_of(round(counts$n), "row"),
    if (!is.null(counts$groups)) paste(" in", count_of(counts$groups, "group")),
    if (isTRUE(counts$events >= 0)) paste0(", ", count_of(round(counts$events), "event")),
    if (!is.null(details[["imputations"]])) paste0(", ", details$imputations, " imputations")
  )
}

# Each of `texts` beside its name.
named_lines <- function(names, texts) {
  stubs <- paste0("  ", format(clip_text(names, 30L)), if (any(nzchar(names))) "  ")
  unlist(use.names = FALSE, Map(function(stub, text) {
    wrap_lines(text, 0L, 0L, initial = stub, prefix = strrep(" ", nchar(stub, "width")))
  }, stubs, texts))
}

verdict_lines <- function(report, details) {
  rows <- rows_by_group(report)
  verdicts <- vapply(rows, function(row) {
    change <- overall_change(score_changes(report, details, row, 0.95))
    sound <- !isTRUE(report$p_value[[row]] < 0.05)
    link <- if (identical(change, "better") == sound) ", and" else ", but"
    said <- capitalise(verdict(report, details, row))
    if (is.null(change)) said else paste0(said, link, " it predicts ", change)
  }, "")
  named_lines(join_names(row_names(report))[rows], verdicts)
}

verdict <- function(report, details, row) {
  p <- report$p_value[[row]]
  findings <- row_findings(details, row)
  if (is.na(p)) return(paste0("not tested: ", row_notes(details, row, "untested")[1L]))
  shown <- paste0(" (", p_clause(p), ")")
  if (p < 0.05) {
    fault <- paste0(
      fault_words(report$fault[[row]]), if (is_slight(findings)) ", but only slightly"
    )
    return(paste0(paste(c(fault, gist(findings)), collapse = ": "), shown))
  }
  anytime <- report[["p_anytime"]][row]
  if (isTRUE(anytime < 0.05)) {
    return(paste0(
      "right on average", shown, ", but not at all times (anytime-valid ", p_clause(anytime), ")"
    ))
  }
  if (length(row_notes(details, row, "clusters"))) {
    return(paste0("right on average", shown, ", but not in every cluster"))
  }
  paste0(
    "no fault found", shown, if (is_inconclusive(findings)) ", on too few rows to rule one out"
  )
}

# A column for each row of the report, and one of ideals. A lone row has room for its intervals.
verdict_cells <- function(report, details, measures, digits) {
  measures <- measures[names(measures) != "relative_skill"]
  alone <- nrow(report) == 1L
  cells <- report_table(report, details, measures, digits, if (alone) 0.95, most_verdicts)$cells
  if (alone) colnames(cells) <- "estimate (95% interval)"
  cbind(cells, ideal = ideal_text(names(measures), details))
}

digest_lines <- function(report, details) {
  if (!length(attr(report, "groups"))) {
    return(wrap_lines(indent = 2L, paste(
      "Best first. Relative skill is the", in_prose(measure_labels[ranking_score(names(report))]),
      "over that of the others, on shared rows."
    )))
  }
  rows <- utils::head(rows_by_forecast(report), most_beside)
  named_lines(names(rows), capitalise(vapply(rows, groups_clause, "", report = report)))
}

# A line for each row, or for very many groups their median and range.
listing_lines <- function(report, details, measures, digits) {
  grouped <- length(attr(report, "groups")) > 0L
  if (grouped && nrow(report) > most_listed) {
    cells <- cells_over_groups(report, details, measures, digits)
    colnames(cells) <- trimws(paste0(colnames(cells), "\nmedian (range)"))
    return(table_lines(cbind(cells, ideal = ideal_text(names(measures), details))))
  }
  ranked <- !grouped && !is.null(report[["relative_skill"]])
  rows <- if (ranked) order(report$relative_skill) else rows_by_group(report)
  shown <- c(
    if (length(unique(report$n)) > 1L) "n", if (ranked) "relative_skill",
    utils::head(setdiff(names(measures), "relative_skill"), 2L + grouped)
  )
  faults <- fault_words(report$fault)
  for (row in which(report$p_value < 0.05)) {
    if (is_slight(row_findings(details, row))) faults[[row]] <- paste("slightly", faults[[row]])
  }
  cells <- cbind(
    measure_cells(report, details, shown, digits), gsub(" and ", ", ", faults, fixed = TRUE)
  )
  cells <- rbind(cells[rows, , drop = FALSE], c(ideal_text(shown, details), "none"))
  heads <- sub("^(.*) ([^ ]+)$", "\\1\n\\2", c(n = "Rows", measures)[shown])
  table_lines(
    `dimnames<-`(cells, list(c(join_names(row_names(report))[rows], "ideal"), c(heads, "Fault")))
  )
}
