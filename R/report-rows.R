# From each task's report to the rows of calibration_report(), and back.
#
# A task's report(data, ...) describes one forecast in one group. It gives a list of
#
#   row        the columns, with `n`, `p_value` and `fault`. Those after `fault` also come after the
#              comparisons of the scores before it
#   losses     each score by row, named as its column, which is their weighted mean. Each gets an
#              interval, and in a list of forecasts the columns `_diff` and `_se`
#   signed     optional: the names of the scores that can be negative
#   norm       the norm of its `error`
#   intervals  an interval for each other column that has one, by name: see report-intervals.R
#   findings   what the words should speak of: see report-findings.R
#   labels     optional: a reader's name for each column that report-table.R does not know
#   notes      optional: sentences to print below
#   untested   optional: a clause that says why `p_value` is NA, if the dates are not the cause
#
# or else a list of one element, `classes`: such a report for each class, by name. print(),
# summary() and confint() know no more of a task than this. For proper_score(), see score.R.
#
# The result keeps all but the losses in its attribute `details`, as tables whose `row` is a row of
# the report as it was made. Rows are found again by their numbers, so they may be dropped, sorted
# or renamed.

# `reports` has the task's report for each forecast, for each group.
new_report <- function(reports, sets) {
  designs <- map_groups(sets[[1L]], identity)
  listed <- !is.null(names(sets))
  finished <- lapply(seq_along(sets), function(i) {
    Map(finish_group, reports[[i]], reports[[1L]], designs, if (listed) i else 0L)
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
    numbers = as.list(report)[measures], baseline = names(sets)[1L], labels = labels,
    design = describe_design(sets[[1L]]), intervals = gather_details(rows, "intervals"),
    findings = gather_details(rows, "findings"), notes = gather_details(rows, "notes")
  )
  structure(report, norm = rows[[1L]]$norm, details = details)
}

# A group's finished rows. `place` is the forecast's in the list, or 0 if there is no list.
finish_group <- function(report, first, design, place) {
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
  row <- report$row
  scores <- stats::setNames(nm = as.character(names(report$losses)))
  intervals <- c(report$intervals, lapply(setdiff_named(scores, report$intervals), function(score) {
    score_interval(report$losses[[score]], design, row[[score]], !score %in% report$signed)
  }))
  for (score in if (place > 0L) scores) {
    differences <- report$losses[[score]] - first$losses[[score]]
    change <- weighted_mean(differences, design$weights)
    error <- mean_error(differences, design)
    row <- add_comparison(row, score, list(change, error$se))
    if (place > 1L) intervals[[paste0(score, "_diff")]] <- interval(change, error)
  }
  untested <- if (is.na(row$p_value)) report$untested %||% untested_reason(design)
  untested <- untested %||% too_few_clusters(design, row$p_value)
  notes <- c(report$notes, if (identical(row$log_score, Inf)) infinite_score_note)
  list(
    row = row, norm = report$norm, labels = report$labels, findings = report$findings,
    intervals = Map(function(measure, x) c(measure = measure, x), names(intervals), intervals),
    notes = c(
      lapply(notes, function(text) list(kind = "note", text = text)),
      lapply(untested, function(text) list(kind = "untested", text = text))
    )
  )
}

# Programs may rely on the columns' positions, so those that follow `fault` make way.
add_comparison <- function(row, score, values) {
  place <- match(c(score, "fault"), names(row))
  compared <- grep("_se$", names(row))
  after <- if (place[[1L]] < place[[2L]]) max(place[[2L]], compared) else length(row)
  append(row, stats::setNames(values, paste0(score, c("_diff", "_se"))), after)
}

untested_reason <- function(data) {
  if (can_test(data)) return("the rows are too few")
  "the forecasts' dates span too little time, for how long their outcomes take to be known"
}

# With fewer, the two extreme patterns of their signs have a chance above 0.05.
min_clusters <- 6L

too_few_clusters <- function(data, p_value) {
  count <- length(unique(data$cluster))
  if (count > 0L && count < min_clusters && p_value >= 0.05) {
    paste("a test needs", min_clusters, "clusters to find a fault, and the rows have", count)
  }
}

infinite_score_note <- paste(
  "The log score is infinite where an outcome was given no chance at all. The other scores still",
  "compare."
)

# What the tests and intervals allow for.
describe_design <- function(data) {
  c(
    if (is_sampled(data)) "sampling weights",
    if (!is.null(data$cluster)) count_of(length(unique(data$cluster)), "cluster"),
    if (!is.null(data$issued)) "dependence through time"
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

# The details, with `row` counting the report's rows as they stand; NULL if it has been changed.
report_details <- function(report) {
  details <- attr(report, "details")
  measures <- names(details$numbers)
  if (!length(measures) || !all(c(measures, "fault") %in% names(report))) return(NULL)
  numbers <- as.list(report)[measures]
  if (!all(vapply(numbers, is.numeric, NA))) return(NULL)
  signature <- function(columns) do.call(paste, lapply(unname(columns), sprintf, fmt = "%.10g"))
  made <- match(signature(numbers), signature(details$numbers))
  if (anyNA(made)) return(NULL)
  for (field in c("intervals", "findings", "notes")) {
    table <- details[[field]]
    if (is.null(table)) next
    entries <- rows_by_index(table$row, length(details$numbers[[1L]]))[made]
    details[[field]] <- table[unlist(entries), ]
    details[[field]]$row <- rep(seq_along(made), lengths(entries))
  }
  details
}

check_report <- function(report) {
  report_details(report) %||% abort(
    "`object` must be a report from `calibration_report()`, or some of its rows, with its columns ",
    "unchanged. Make it again; to compare forecasts or groups, use a named list or `by`."
  )
}
