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
#   untested   optional: a clause that says why `p_value` is NA, if the design is not the cause
#
# or else a list of one element, `classes`: such a report for each class, by name, with the rows
# that it `judged`. print(), summary() and confint() know no more of a kind than this.
#
# The result keeps all but the losses in its attribute `details`, as long tables whose `row` is a
# row of the report as it was made. Rows are found again by their ids, so they may be dropped,
# sorted, renamed or bound to those of another report.

# `reports` has the kind's report for each forecast, for each group.
new_report <- function(reports, sets) {
  listed <- !is.null(names(sets))
  finished <- lapply(seq_along(sets), function(i) {
    Map(finish_group, reports[[i]], reports[[1L]], if (listed) i else 0L)
  })
  tables <- lapply(finished, lapply, function(group) stack_tables(lapply(group, `[[`, "row")))
  report <- stack_diagnoses(tables, sets, "calibration_report")
  if (!is.null(reports[[1L]][[1L]][["classes"]])) {
    attr(report, "groups") <- c(attr(report, "groups"), "class")
  }
  rows <- unname(unlist(unlist(finished, recursive = FALSE), recursive = FALSE))
  measures <- setdiff(names(Filter(is.numeric, report)), names(report_keys(report)))
  labels <- c(if (is_sampled(sets[[1L]])) c(events = "Events, weighted"), rows[[1L]]$labels)
  details <- list(
    measures = measures, ids = row_ids(report, measures), baseline = names(sets)[1L],
    labels = labels, design = describe_design(sets[[1L]], reports[[1L]][[1L]]$data),
    intervals = gather_details(rows, "intervals"), findings = gather_details(rows, "findings"),
    notes = gather_details(rows, "notes")
  )
  structure(report, norm = rows[[1L]]$norm, details = details)
}

# A group's finished rows. `place` is the forecast's in the list, or 0 if there is no list.
finish_group <- function(report, first, place) {
  design <- report$data
  if (!is.null(first$data$memory)) design$memory <- max(design$memory, first$data$memory)
  if (is.null(report[["classes"]])) return(list(finish_row(report, first, design, place)))
  classes <- names(first$classes)
  if (!setequal(names(report$classes), classes)) {
    abort("With `classwise`, the forecasts in `x` must have columns for the same classes.")
  }
  Map(function(class, own, first) {
    own$row <- c(list(class = class), own$row)
    finish_row(own, first, design, place)
  }, classes, report$classes[match(classes, names(report$classes))], first$classes)
}

finish_row <- function(report, first, design, place) {
  anytime <- if (!isTRUE(design$undated)) anytime_column(report$judged %||% design)
  row <- c(report$row, setdiff_named(anytime, report$row))
  scores <- stats::setNames(nm = as.character(names(report$losses)))
  intervals <- c(report$intervals, lapply(setdiff_named(scores, report$intervals), function(score) {
    score_interval(report$losses[[score]], design, row[[score]], !score %in% report$signed)
  }))
  for (score in if (place > 0L) scores) {
    differences <- report$losses[[score]] - first$losses[[score]]
    change <- weighted_mean(differences, design$weights)
    error <- mean_error(differences, design)
    row[paste0(score, c("_diff", "_se"))] <- list(change, error$se)
    if (place > 1L) intervals[[paste0(score, "_diff")]] <- interval(change, error)
  }
  untested <- if (is.na(row$p_value)) {
    report$untested %||% why_untested(design) %||% "the rows are too few"
  }
  notes <- c(
    report$notes, if (identical(row$log_score, Inf)) infinite_score_note,
    lapply(attr(anytime, "reason"), function(why) sentence("there is no anytime-valid test: ", why))
  )
  list(
    row = row, norm = report$norm, labels = report$labels, findings = report$findings,
    intervals = Map(function(measure, x) c(measure = measure, x), names(intervals), intervals),
    notes = c(
      lapply(notes, function(text) list(kind = "note", text = text)),
      lapply(untested, function(text) list(kind = "untested", text = text))
    )
  )
}

infinite_score_note <- paste(
  "The log score is infinite where an outcome was given no chance at all. The other scores still",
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

check_report <- function(report) {
  report_details(report) %||% abort(
    "`object` must be a report from `calibration_report()`, or some of its rows, with its columns ",
    "unchanged. Make it again; to compare forecasts or groups, use a named list or `by`."
  )
}
