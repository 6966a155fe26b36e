# A report as the paragraphs of a paper: the rows, each estimate with its interval, the test, and
# the estimators.

report_paragraphs <- function(report, details, level) {
  few <- nrow(report) <= most_beside || !length(attr(report, "groups"))
  results <- if (few) {
    vapply(rows_by_group(report), result_paragraph, "", report, details, level)
  } else {
    vapply(rows_by_forecast(report), groups_paragraph, "", report, details, level)
  }
  methods <- methods_sentences(report, details, level)
  results[[1L]] <- paste(rows_sentence(report, details), results[[1L]])
  if (length(results) == 1L) return(paste(c(results, methods), collapse = " "))
  unname(c(results, paste(methods, collapse = " ")))
}

rows_sentence <- function(report, details) {
  counts <- report_counts(report, details)
  sentence(
    "calibration of ", report_subject(report), " was assessed in ",
    count_of(round(counts$n), "observation"),
    if (!is.null(counts$groups)) paste(" from", count_of(counts$groups, "group")),
    if (isTRUE(counts$events >= 0)) paste(" with", count_of(round(counts$events), "event"))
  )
}

# The measures that a paragraph states, in two sentences: calibration, and then the rest.
calibration_phrases <- c(
  oe_ratio = "the ratio of observed to expected events", slope = "the calibration slope",
  shape = NA, ici = "the integrated calibration index",
  confidence = "the mean probability of the most probable class",
  accuracy = "the share in which that class was right"
)
performance_phrases <- c(
  auc = "the area under the ROC curve (AUC)", concordance = "Harrell's concordance",
  r_squared = "R squared", wis = "the weighted interval score",
  crps = "the continuous ranked probability score"
)

result_paragraph <- function(row, report, details, level) {
  own <- report_details(report[row, ])
  labels <- ordered_measures(report[row, ], own)
  phrases <- stats::setNames(paste("the", in_prose(labels)), names(labels))
  worded <- setdiff_named(c(calibration_phrases, performance_phrases), details$labels)
  phrases <- c(worded[names(worded) %in% names(phrases)], setdiff_named(phrases, worded))
  state <- function(measures, name = "") {
    measures <- intersect(measures, names(phrases))
    if (!length(measures)) return(NULL)
    values <- measure_cells(report[row, ], own, measures, 3L, level)
    verbs <- c("was ", character(length(measures) - 1L))
    sentence(
      if (nzchar(name)) paste0("for ", name, ", "),
      join_words(paste0(phrases[measures], " ", verbs, values))
    )
  }
  coverage <- grep("^coverage_", names(labels), value = TRUE)
  others <- c("auc", "concordance", "r_squared", ranking_score(names(labels)), "net_benefit")
  paste(collapse = " ", c(
    state(c(utils::head(coverage, 4L), names(calibration_phrases)), row_name(report, row)),
    test_sentence(report, details, row), state(others),
    comparison_sentence(score_changes(report, details, row, level), details)
  ))
}

test_sentence <- function(report, details, row) {
  p <- report$p_value[[row]]
  if (is.na(p)) {
    return(sentence("calibration was not tested, since ", row_notes(details, row, "untested")[1L]))
  }
  shown <- paste0(" (", p_clause(p), ")")
  if (p < 0.05) {
    slight <- if (is_slight(row_findings(details, row))) ", though only slightly"
    return(sentence("the predictions were ", fault_words(report$fault[[row]]), shown, slight))
  }
  anytime <- report[["p_anytime"]][row]
  passing <- isTRUE(anytime < 0.05)
  sentence(
    if (passing || length(row_notes(details, row, "clusters"))) "on average ",
    "there was no evidence of miscalibration", shown,
    if (passing) {
      paste0(", but an anytime-valid test found it in some period (", p_clause(anytime), ")")
    } else if (has_stray_interval(row, report, details)) {
      " in a joint test, although not every interval held its ideal value"
    }
  )
}

comparison_sentence <- function(changes, details) {
  if (!nrow(changes)) return(NULL)
  way <- overall_change(changes)
  changes <- changes[seq_len(nrow(changes)) == 1L | measure_ideals[changes$of] == "higher", ]
  amounts <- vapply(seq_len(nrow(changes)), function(i) {
    show_measure(as.matrix(changes[i, c("estimate", "lower", "upper")]), changes$measure[[i]], 3L)
  }, "")
  verbs <- c("differed by", rep("by", nrow(changes) - 1L))
  sentence(
    if (is.null(way)) "compared with " else paste("it predicted", way, "than "),
    encodeString(details$baseline), if (is.null(way)) ", " else ": ",
    join_words(paste("the", changes$label, verbs, amounts))
  )
}

groups_paragraph <- function(rows, report, details, level) {
  forecast <- row_names(report[rows[[1L]], ])$forecast
  changes <- score_changes(report, details, rows, level)
  changes <- changes[changes$of == changes$of[1L], ]
  paste(collapse = " ", c(
    sentence(
      if (nzchar(forecast)) paste0("for ", forecast, ", ") else "in all, ",
      groups_clause(report, rows)
    ),
    if (nrow(changes)) sentence(
      "its ", changes$label[[1L]], " was clearly better than that of ",
      encodeString(details$baseline),
      " in ", count_of(sum(changes$way < 0), "group"), ", and clearly worse in ",
      show_count(sum(changes$way > 0))
    )
  ))
}

methods_sentences <- function(report, details, level) {
  by_class <- "class" %in% setdiff(attr(report, "groups"), details$centres)
  c(
    note_sentences(report, details, c("clusters", "note", "method"), most_beside),
    sentence(
      kind_traits(if (by_class) "binary" else attr(report, "task"))$estimators,
      sprintf(
        "; brackets hold %.13g%% confidence intervals from robust standard errors", 100 * level
      ),
      if (length(details$design)) paste(", allowing for", join_words(details$design))
    ),
    if (!is.null(details[["imputations"]])) {
      sentence(
        "results from ", details$imputations, " imputed data sets were pooled by Rubin's rules"
      )
    }
  )
}
