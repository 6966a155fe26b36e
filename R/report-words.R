# What a report's print-out and its paragraph share: the counts, the notes, and the comparisons.

# The `n` and `events` of the forecast that has most rows, and the number of its `groups` of `by`.
report_counts <- function(report, details) {
  keys <- report_keys(report)
  centres <- names(keys) %in% details$centres
  whose <- if (all(centres)) character(nrow(report)) else group_names(keys[!centres])
  rows <- which(whose == names(which.max(vapply(split(report$n, in_order(whose)), sum, 1))))
  single <- !any(c("class", "horizon") %in% names(keys[!centres]))
  list(
    n = sum(report$n[rows]), groups = if (any(centres)) length(rows),
    events = if (single && !is.null(report[["events"]])) sum(report$events[rows])
  )
}

row_notes <- function(details, rows, kind) {
  details$notes$text[details$notes$kind == kind & details$notes$row %in% rows]
}

row_name <- function(report, row) {
  names <- lapply(row_names(report[row, ]), function(name) name[nzchar(name)])
  paste(c(names$forecast, names$group), collapse = " in ")
}

# The notes of these `kinds`. One that holds for only some rows names them.
note_sentences <- function(report, details, kinds, most = 3L) {
  notes <- details$notes[details$notes$kind %in% kinds, ]
  c(
    vapply(utils::head(unique(notes$text), most), function(text) {
      rows <- notes$row[notes$text == text]
      if (length(rows) == nrow(report)) return(text)
      named <- vapply(utils::head(rows, 3L), row_name, "", report = report)
      others <- if (length(rows) > 3L) paste(show_count(length(rows) - 3L), "more")
      paste0("For ", paste(c(named, others), collapse = "; "), ": ", text)
    }, "", USE.NAMES = FALSE),
    left_out_sentence(details)
  )
}

left_out_sentence <- function(details) {
  counts <- details[["left_out"]]
  if (!length(counts)) return(NULL)
  even <- length(unique(counts)) == 1L && length(counts) == details$forecasts
  sentence(
    if (!even) "each forecast was judged on its own rows: up to ",
    count_of(max(counts), "row with missing values was", "rows with missing values were"),
    " left out"
  )
}

# The differences of `rows` from the first forecast, each with its `label` and the `way` that it
# clearly goes: -1 for better, 1 for worse, and otherwise 0.
score_changes <- function(report, details, rows, level) {
  changes <- details$intervals
  wanted <- changes$row %in% rows & endsWith(changes$measure, "_diff") & !is.na(changes$estimate)
  changes <- with_limits(changes[wanted, ], level)
  changes$of <- sub("_diff$", "", changes$measure)
  changes$label <- in_prose(ordered_measures(report, details)[changes$of])
  changes$way <- ((changes$lower > 0) %in% TRUE - (changes$upper < 0) %in% TRUE) *
    ifelse(measure_ideals[changes$of] == "higher", -1, 1)
  changes[order(match(changes$of, ranking_scores)), ]
}

# A label in the middle of a sentence.
in_prose <- function(labels) {
  sub("^(?!Brier|Harrell|R squared)([A-Z][a-z])", "\\L\\1", labels, perl = TRUE)
}

# "better", "worse" or NULL, by the proper scores.
overall_change <- function(changes) {
  ways <- unique(changes$way[measure_ideals[changes$of] == "lower" & changes$way != 0])
  if (length(ways) == 1L) c("better", "worse")[[1L + (ways > 0)]]
}

rows_by_forecast <- function(report) {
  split(seq_len(nrow(report)), in_order(row_names(report)$forecast))
}

# A clause on the `rows` of one forecast in many groups.
groups_clause <- function(report, rows) {
  p <- report$p_value[rows]
  tested <- sum(!is.na(p))
  if (!tested) return("no group could be tested")
  clearest <- rows[[which.min(p)]]
  paste0(
    show_count(sum(p < 0.05, na.rm = TRUE)), " of ", count_of(tested, "group"), " showed a fault, ",
    "where 1 in 20 would by chance",
    if (min(p, na.rm = TRUE) * tested < 0.05) {
      paste0(
        "; the clearest was ", row_names(report[clearest, ])$group, " (",
        fault_words(report$fault[[clearest]]), ", ", p_clause(min(p, na.rm = TRUE)), ")"
      )
    },
    if (anyNA(p)) paste0("; ", show_count(sum(is.na(p))), " could not be tested")
  )
}
