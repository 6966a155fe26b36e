# A report in sentences: what is wrong and by how much, what the data still allow, and whether one
# forecast beats another.

# The paragraphs. `opening(name, fault, p)` gives the first sentence about a row.
report_paragraphs <- function(report, details, level, opening) {
  names <- row_names(report)
  untested <- details$notes$row[details$notes$kind == "untested"]
  report$p_value[untested] <- NA
  report$fault[untested] <- "not tested"
  few <- nrow(report) <= most_beside || all(names$group == names$group[[1L]])
  paragraphs <- if (few) {
    vapply(order(match(names$group, names$group)), function(row) {
      paste(collapse = " ", c(
        row_sentences(report, details, row, level, opening), anytime_sentence(report, row),
        comparison_sentence(report, details, row, level)
      ))
    }, "")
  } else {
    rows <- split(seq_len(nrow(report)), factor(names$forecast, unique(names$forecast)))
    vapply(rows, function(at) {
      paste(collapse = " ", c(
        digest_sentences(report, details, at, level), comparison_digest(report, details, at, level)
      ))
    }, "", USE.NAMES = FALSE)
  }
  c(paragraphs, utils::head(note_paragraphs(report, details), most_beside))
}

# A note that holds for only some rows names them.
note_paragraphs <- function(report, details) {
  notes <- details$notes[details$notes$kind == "note", ]
  vapply(unique(notes$text), function(text) {
    rows <- notes$row[notes$text == text]
    if (length(rows) == nrow(report)) return(text)
    named <- vapply(utils::head(rows, 3L), row_name, "", report = report)
    others <- if (length(rows) > 3L) paste(show_count(length(rows) - 3L), "more")
    paste0("For ", paste(c(named, others), collapse = "; "), ": ", text)
  }, "", USE.NAMES = FALSE)
}

# Worth a sentence only where the usual test has not already spoken.
anytime_sentence <- function(report, row) {
  p <- report[["p_anytime"]][row]
  if (isTRUE(p < 0.05) && !isTRUE(report$p_value[[row]] < 0.05)) {
    sentence(
      "the anytime-valid test finds a fault at some time (", p_clause(p), "): ",
      "calibration_curve(type = \"time\") shows when"
    )
  }
}

row_name <- function(report, row) {
  names <- lapply(row_names(report[row, ]), function(name) name[nzchar(name)])
  paste(c(names$forecast, names$group), collapse = " in ")
}

untested_clause <- function(details, rows) {
  details$notes$text[details$notes$kind == "untested" & details$notes$row %in% rows][[1L]]
}

row_findings <- function(details, row, level) {
  if (is.null(details$findings)) return(list())
  own <- details$findings[details$findings$row == row & is.finite(details$findings$estimate), ]
  own <- with_limits(own, level)
  lapply(seq_len(nrow(own)), function(i) word_finding(own[i, ]))
}

row_sentences <- function(report, details, row, level, opening) {
  p <- report$p_value[[row]]
  first <- opening(row_name(report, row), report$fault[[row]], p)
  findings <- row_findings(details, row, level)
  states <- vapply(findings, `[[`, "", "states")
  if (is.na(p)) {
    return(c(paste0(first, ", since ", untested_clause(details, row), "."), sentence(states)))
  }
  clear <- vapply(findings, `[[`, NA, "clear")
  if (p < 0.05 && any(clear)) return(c(paste0(first, "."), sentence(states[clear])))
  allowed <- unlist(lapply(findings[!clear], `[[`, "allows"))
  c(
    paste0(first, "."), if (any(clear)) sentence("taken alone, though, ", states[clear][[1L]]),
    sentence(states[clear][-1L]),
    if (p < 0.05) "The calibration curve shows where the fault lies.",
    if (length(allowed)) {
      sentence("the data ", if (p >= 0.05) "still ", "allow ", join_words(allowed))
    }
  )
}

# The differences in score of `rows` from the first forecast, each with its `label` and the `way`
# that it clearly goes: -1 for better, 1 for worse, and otherwise 0.
score_changes <- function(report, details, rows, level) {
  changes <- details$intervals
  if (is.null(changes)) return(NULL)
  wanted <- changes$row %in% rows & endsWith(changes$measure, "_diff") & !is.na(changes$estimate)
  changes <- with_limits(changes[wanted, ], level)
  labels <- ordered_measures(report, details)[sub("_diff$", "", changes$measure)]
  labels[is.na(labels)] <- sub("_diff$", "", changes$measure)[is.na(labels)]
  changes$label <- sub("^(Log|Integrated) ", "\\L\\1 ", labels, perl = TRUE)
  changes$way <- (changes$lower > 0) %in% TRUE - (changes$upper < 0) %in% TRUE
  changes
}

comparison_sentence <- function(report, details, row, level) {
  changes <- score_changes(report, details, row, level)
  if (!NROW(changes)) return(NULL)
  amounts <- vapply(seq_len(nrow(changes)), function(i) {
    show_measure(as.matrix(changes[i, c("estimate", "lower", "upper")]), changes$measure[[i]], 3L)
  }, "")
  baseline <- encodeString(details$baseline)
  way <- function(sign, word) {
    clear <- changes$way == sign
    if (!any(clear)) return(NULL)
    paste0(word, if (!all(clear)) paste(" by the", join_words(changes$label[clear])))
  }
  verdict <- c(way(-1L, paste("better than", baseline)), way(1L, paste("worse than", baseline)))
  verdict <- if (length(verdict)) {
    paste("it predicts", paste(verdict, collapse = " but "))
  } else {
    paste(
      if (anyNA(changes$lower)) "against" else "it is not clearly better or worse than", baseline
    )
  }
  amounts <- join_words(
    paste("the", changes$label, c("changes by", rep("by", nrow(changes) - 1L)), amounts)
  )
  sentence(verdict, if (startsWith(verdict, "against")) ", " else ": ", amounts)
}

# The `rows` of one forecast in many groups.
digest_sentences <- function(report, details, rows, level) {
  forecast <- row_names(report[rows[[1L]], ])$forecast
  p <- report$p_value[rows]
  faults <- sort(table(report$fault[rows][which(p < 0.05)]), decreasing = TRUE)
  tested <- sum(!is.na(p))
  about <- if (nzchar(forecast)) paste0("for ", forecast, ", ")
  c(
    if (tested) sentence(
      about, "the test finds a fault in ", show_count(sum(faults)), " of ",
      count_of(tested, "group"), ", where chance alone would give about ",
      show_count(signif(0.05 * tested, 2L)), fault_counts(faults)
    ),
    if (length(faults)) clearest_sentences(report, details, rows, level),
    if (anyNA(p)) sentence(
      if (!tested) about, count_of(sum(is.na(p)), "group is", "groups are"), " not tested, since ",
      untested_clause(details, rows)
    )
  )
}

fault_counts <- function(faults, most = 3L) {
  if (!length(faults)) return(NULL)
  shown <- utils::head(faults, most)
  others <- if (length(faults) > most) paste("others in", sum(faults[-seq_len(most)]))
  paste0(": ", paste(c(paste(names(shown), "in", shown), others), collapse = ", "))
}

clearest_sentences <- function(report, details, rows, level) {
  p <- report$p_value[rows]
  standing <- sum(stats::p.adjust(p, "holm") < 0.05, na.rm = TRUE)
  if (!standing) return("None stands out once the number of groups is allowed for.")
  row <- rows[[which.min(p)]]
  clear <- Filter(function(finding) finding$clear, row_findings(details, row, level))
  c(
    sentence(
      "allowing for the number of groups leaves ", show_count(standing), ", and the clearest is ",
      row_names(report[row, ])$group, " (", report$fault[[row]], ", ",
      p_clause(min(p, na.rm = TRUE)), ")"
    ),
    if (length(clear)) sentence("there, ", clear[[length(clear)]]$states)
  )
}

comparison_digest <- function(report, details, rows, level) {
  changes <- score_changes(report, details, rows, level)
  if (!NROW(changes)) return(NULL)
  vapply(split(changes, factor(changes$label, unique(changes$label))), function(score) {
    sentence(
      "its ", score$label[[1L]], " beats that of ", encodeString(details$baseline), " in ",
      show_count(sum(score$estimate < 0)), " of ", count_of(nrow(score), "group"), ", clearly in ",
      show_count(sum(score$way < 0)), ", and is clearly worse in ", show_count(sum(score$way > 0))
    )
  }, "")
}

bracket_note <- function(table, paragraphs, details, level) {
  intervals <- paste0(
    sprintf("%.13g%%", 100 * level), " confidence intervals",
    if (length(details$design)) paste(", allowing for", join_words(details$design))
  )
  if (table$layout == "range") {
    return(
      paste("The table has the median and range over the groups; the text has", sentence(intervals))
    )
  }
  shown <- any(grepl("[0-9%] to -?[0-9]", c(table$cells, paragraphs)))
  if (shown) sentence("brackets hold ", intervals)
}
