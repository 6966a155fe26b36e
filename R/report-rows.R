# From each kind's report to the rows of calibration_report(), and back.
#
# A kind's report(data, ...) describes one forecast in one group. It gives a list of
#
#   row        the columns, with `n`, `p_value` and `fault`
#   losses     each score by row, named as its column, which is their weighted mean. Each gets an
#              interval, and in a list of forecasts the columns `_diff` and `_se`
#   signed     optional: the names of the scores that can be negative
#   norm       the norm of its `error`
#   intervals  an interval for each other column that has one, by name: see infer-intervals.R
#   findings   what the words should speak of: see report-findings.R
#   labels     optional: a reader's name for each column that report-table.R does not know
#   notes      optional: sentences to print below
#   advice     optional: the same, but not for the paragraph
#   methods    optional: sentences for the paragraph, on how the measures were estimated
#   untested   optional: a clause that says why `p_value` is NA, if the design is not the cause
#
# or else a list of one element, `classes`: such a report for each class, by name, with the rows
# that it `judged`. print(), summary() and confint() know no more of a kind than this.
#
# The result keeps all but the losses in its attribute `details`, as long tables whose `row` is a
# row of the report as it was made. Rows are found again by their ids, so they may be dropped,
# sorted, renamed or bound to those of another report.

# `reports` has the kind's report for each forecast, for each group.
new_report <- function(reports, sets, options) {
  finished <- lapply(reports, lapply, function(report) lapply(report_parts(report), finish_row))
  if (!is.null(names(sets))) finished <- with_comparisons(finished, sets, options)
  tables <- lapply(finished, lapply, function(group) stack_tables(lapply(group, `[[`, "row")))
  report <- stack_diagnoses(tables, sets, "calibration_report")
  if (!is.null(reports[[1L]][[1L]][["classes"]])) {
    attr(report, "groups") <- c(attr(report, "groups"), "class")
  }
  rows <- unname(unlist(unlist(finished, recursive = FALSE), recursive = FALSE))
  measures <- setdiff(names(Filter(is.numeric, report)), names(report_keys(report)))
  first <- sets[[1L]]
  details <- list(
    measures = measures, ids = row_ids(report, measures), baseline = names(sets)[1L],
    labels = c(rows[[1L]]$labels, if (is_sampled(first)) c(events = "Events, weighted")),
    design = describe_design(first, reports[[1L]][[1L]]$data),
    centres = names(first$spec$groups), forecasts = length(sets),
    left_out = unlist(lapply(sets, function(data) data$spec[["left_out"]])),
    intervals = gather_details(rows, "intervals"), findings = gather_details(rows, "findings"),
    notes = gather_details(rows, "notes")
  )
  structure(report, norm = rows[[1L]]$norm, details = details)
}

# A group's report for each class, or its one report, each with the rows that it judged as `data`.
report_parts <- function(report) {
  if (is.null(report[["classes"]])) return(list(report))
  Map(function(own, class) {
    own$row <- c(list(class = class), own$row)
    c(own, list(data = own$judged))
  }, report$classes, names(report$classes))
}

finish_row <- function(report) {
  data <- report$data
  anytime <- if (!isTRUE(data$undated)) anytime_column(data)
  row <- c(report$row, setdiff_named(anytime, report$row))
  scores <- stats::setNames(nm = as.character(names(report$losses)))
  intervals <- c(report$intervals, lapply(setdiff_named(scores, report$intervals), function(score) {
    score_interval(report$losses[[score]], data, row[[score]], !score %in% report$signed)
  }))
  notes <- list(
    note = c(report$notes, if (identical(row$log_score, Inf)) infinite_score_note),
    method = c(report$methods, lapply(attr(anytime, "reason"), function(why) {
      sentence("there was no anytime-valid test: ", why)
    })),
    advice = report[["advice"]], clusters = describe_clusters(data),
    untested = if (is.na(row$p_value)) {
      report$untested %||% why_untested(data) %||% "the rows are too few"
    }
  )
  notes <- Map(list, kind = rep(names(notes), lengths(notes)), text = unlist(notes))
  kept <- report[intersect(c("norm", "labels", "findings", "losses", "data"), names(report))]
  c(kept, list(row = row, intervals = named_intervals(intervals), notes = notes))
}

named_intervals <- function(intervals) {
  Map(function(measure, x) c(measure = measure, x), names(intervals), intervals)
}

infinite_score_note <- paste(
  "The log loss is infinite where an outcome was given no chance at all. The other scores still",
  "compare."
)

# What the tests and intervals allow for.
describe_design <- function(data, judged) {
  c(
    if (is_sampled(data)) "sampling weights",
    if (!is.null(data$cluster)) count_of(length(unique(data$cluster)), "cluster"),
    if (!is.null(judged$issued)) "dependence through time"
  )
}

# One table of all the rows' entries in `field`, or NULL if there are none.
gather_details <- function(rows, field) {
  entries <- lapply(rows, function(row) unname(row[[field]]))
  if (!any(lengths(entries) > 0L)) return(NULL)
  table <- stack_tables(unlist(entries, recursive = FALSE))
  table$row <- rep(seq_along(rows), lengths(entries))
  table
}

# The columns that say which forecast, group and class each row is about.
report_keys <- function(report) {
  as.list(report)[intersect(c("forecast", attr(report, "groups")), names(report))]
}

# A row's id is its `numbers` and its `keys`. The numbers alone find a row that was renamed.
row_ids <- function(report, measures) {
  numbers <- do.call(paste, lapply(unname(as.list(report)[measures]), sprintf, fmt = "%.10g"))
  keys <- report_keys(report)
  list(numbers = numbers, keys = if (length(keys)) group_names(keys) else character(nrow(report)))
}

detail_tables <- c("intervals", "findings", "notes")

# The details, with `row` counting the report's rows as they stand; NULL if it has been changed.
report_details <- function(report) {
  details <- attr(report, "details")
  measures <- details$measures
  if (!length(measures) || !all(c(measures, "fault") %in% names(report))) return(NULL)
  if (!all(vapply(as.list(report)[measures], is.numeric, NA))) return(NULL)
  ids <- row_ids(report, measures)
  made <- match(do.call(paste, ids), do.call(paste, details$ids))
  made[is.na(made)] <- match(ids$numbers[is.na(made)], details$ids$numbers)
  if (anyNA(made)) return(NULL)
  for (field in detail_tables) {
    table <- details[[field]]
    if (is.null(table)) next
    entries <- rows_by_index(table$row, length(details$ids$numbers))[made]
    details[[field]] <- table[unlist(entries), ]
    details[[field]]$row <- rep(seq_along(made), lengths(entries))
  }
  replace(details, "ids", list(ids))
}

#' @export
rbind.calibration_report <- function(..., deparse.level = 1) { # nolint: object_name_linter.
  reports <- Filter(is.data.frame, list(...))
  bound <- rbind.data.frame(...)
  each <- lapply(reports, report_details)
  if (any(vapply(each, is.null, NA))) return(bound)
  details <- each[[1L]]
  before <- cumsum(c(0L, vapply(reports, nrow, 1L)))[seq_along(reports)]
  for (field in detail_tables) {
    tables <- Map(function(own, before) {
      if (NROW(own[[field]])) replace(own[[field]], "row", list(own[[field]]$row + before))
    }, each, before)
    details[field] <- list(do.call(rbind, unname(tables)))
  }
  shared <- function(field) unique(unlist(lapply(each, `[[`, field)))
  details$ids <- row_ids(bound, details$measures)
  details$design <- shared("design")
  if (length(shared("baseline")) > 1L) details$baseline <- "the first forecast of its list"
  structure(bound, details = details)
}

check_report <- function(report, arg = "object") {
  report_details(report) %||% abort(
    "`", arg, "` must be a report from `calibration_report()`, or some of its rows, with its ",
    "columns unchanged. Make it again; to compare forecasts or groups, use a named list or `by`."
  )
}
