# A report as a table of text: which measures, in what order, and to how many digits.

# A reader's names for the measures, in the order in which they tell.
measure_labels <- c(
  n = "Observations", events = "Events", observed = NA, expected = "Expected events", at_risk = NA,
  oe_ratio = "Observed / expected", citl = "Calibration-in-the-large", slope = "Calibration slope",
  cox_slope = NA, shape = NA, ici = "ICI", e50 = "E50", e90 = "E90",
  confidence = "Top class, stated", accuracy = "Top class, right", bias = "Bias", rmse = "RMSE",
  r_squared = "R squared", auc = "AUC", concordance = "Harrell's C", net_benefit = NA,
  scaled_brier = "Scaled Brier score", brier = "Brier score", rps = "RPS", wis = "WIS",
  crps = "CRPS", log_score = "Log loss", relative_skill = "Relative skill",
  p_value = "Calibration p-value", p_anytime = "Anytime-valid p-value"
)

measure_ideals <- c(
  oe_ratio = "1", citl = "0", slope = "1", shape = "1", bias = "0", accuracy = "as stated",
  auc = "higher", concordance = "higher", net_benefit = "higher", r_squared = "higher",
  brier = "lower", rps = "lower", wis = "lower", crps = "lower", log_score = "lower",
  relative_skill = "lower"
)

# Intervals that end on a count or an atom hold more than their level.
ideal_text <- function(measures, details) {
  ideals <- unname(measure_ideals[measures])
  for (at in which(startsWith(measures, "coverage_"))) {
    level <- sub("^coverage_", "", measures[[at]])
    due <- details$findings$ideal[details$findings$about == paste0(level, "%")]
    more <- 100 * due >= as.double(level) + 0.5
    tied <- if (all(more)) " or more" else ", more if tied"
    ideals[[at]] <- paste0(level, "%", if (any(more)) tied)
  }
  replace(ideals, is.na(ideals), "")
}

# The few of `measures` that a print-out shows. `points` says that some forecasts have no spread.
headline_measures <- function(measures, points = FALSE) {
  coverage <- utils::tail(grep("^coverage_", measures, value = TRUE), 3L)
  score <- intersect(c("wis", "crps", "log_score"), measures)[1L]
  width <- sub("^coverage", "width", utils::tail(coverage, 1L))
  telling <- if (length(coverage)) c(coverage, width, "bias") else c("oe_ratio", "slope", "shape")
  others <- c(if (points) "rmse", "confidence", "accuracy", "auc", "concordance", "net_benefit")
  intersect(c(telling, others, score, "relative_skill"), measures)
}

abbreviations <- c(
  ici = paste(
    "ICI, integrated calibration index: the mean distance of the risks from the smooth",
    "calibration curve"
  ),
  e90 = "E50 and E90, the median and 90th percentile of that distance",
  auc = "AUC, area under the receiver operating characteristic curve",
  rmse = "RMSE, root mean squared error of the forecasts' means",
  wis = "WIS, weighted interval score",
  rps = "RPS, ranked probability score", crps = "CRPS, continuous ranked probability score",
  cox_slope = "the slope in a Cox model assumes proportional hazards, and the verdict does not",
  shape = "shape in time, below 1 if the curves fall too slowly at first",
  relative_skill = "relative skill, the score over that of the other forecasts: lower is better"
)

# Up to this many rows are set side by side, and up to this many are listed.
most_beside <- 6L
most_listed <- 24L

# The report's measures in the order for reading: the name is the column, the value its label.
ordered_measures <- function(report, details) {
  columns <- Filter(function(column) {
    !all(is.na(report[[column]]) | is_baseline_difference(report, details, column))
  }, details$measures)
  if (isTRUE(all.equal(report[["observed"]], report[["events"]]))) {
    columns <- setdiff(columns, "observed")
  }
  own <- details$labels[!duplicated(names(details$labels))]
  labels <- replace(measure_labels, names(own), own)
  central <- grep("^(coverage|width)_[0-9]", columns, value = TRUE)
  kinds <- ifelse(startsWith(central, "width"), "Width of ", "Coverage of ")
  central <- stats::setNames(
    sprintf("%s%s%% intervals", kinds, sub("^[a-z]+_", "", central)), central
  )
  labels <- append(labels, central, 1L)
  changes <- stats::setNames(paste0(labels, ", difference"), paste0(names(labels), "_diff"))
  labels <- append(labels, changes, match("log_score", names(labels)))
  labels[names(labels) %in% columns & !is.na(labels)]
}

# `x` as for show_estimates(), each row as "estimate (lower to upper)".
show_measure <- function(x, measure, digits) {
  text <- switch(sub("_[0-9.e-]+$|.*_(?=diff$)", "", measure, perl = TRUE),
    n = , events = , observed = , expected = ,
    at_risk = show_estimates(x, if (all(is_whole(x), na.rm = TRUE)) 0L else 1L),
    oe_ratio = , citl = , slope = , cox_slope = , shape = , relative_skill = ,
    r_squared = show_estimates(x, digits - 1L),
    auc = , concordance = , scaled_brier = , net_benefit = show_estimates(x, digits),
    coverage = , confidence = ,
    accuracy = show_estimates(100 * x, max(digits - 2L, 0L), unit = "%"),
    ici = , e50 = , e90 = show_estimates(x, digits, max(digits - 1L, 1L)),
    diff = , bias = show_estimates(x, significant = max(digits - 1L, 1L)),
    p_value = , p_anytime = array(show_p_values(x, digits), dim(x)),
    show_estimates(x, significant = digits)
  )
  if (ncol(x) == 1L) return(text[, 1L])
  paste0(text[, 1L], ifelse(is.na(x[, 2L]), "", paste0(" (", text[, 2L], " to ", text[, 3L], ")")))
}

# A matrix of text, with a row for each of the report's and a column for each of `measures`. With a
# `level`, the cells have their intervals.
measure_cells <- function(report, details, measures, digits, level = NULL) {
  cells <- vapply(measures, function(measure) {
    x <- cbind(report[[measure]])
    own <- details$intervals[details$intervals$measure == measure, ]
    if (!is.null(level) && NROW(own)) {
      x <- cbind(
        x, as.matrix(with_limits(own, level)[match(seq_along(x), own$row), c("lower", "upper")])
      )
    }
    blank <- is_baseline_difference(report, details, measure)
    replace(show_measure(x, measure, digits), blank, "")
  }, character(nrow(report)))
  matrix(cells, nrow(report), dimnames = list(NULL, measures))
}

# The first forecast differs from itself by 0, which is not worth a reader's time.
is_baseline_difference <- function(report, details, measure) {
  own <- details$intervals$row[details$intervals$measure == measure]
  endsWith(measure, "_diff") & !seq_len(nrow(report)) %in% own
}

# Each row's `forecast`, and its `group` as "site = a, year = 2"; "" where there is none.
row_names <- function(report) {
  keys <- lapply(report_keys(report), function(labels) encodeString(label_text(labels)))
  groups <- name_by_variable(keys[names(keys) != "forecast"], report)
  groups <- lapply(names(groups), function(name) {
    cut <- name == "class" & startsWith(groups[[name]], ">= ")
    paste0(encodeString(name), ifelse(cut, " ", " = "), groups[[name]])
  })
  none <- character(nrow(report))
  list(
    forecast = keys[["forecast"]] %||% none,
    group = if (length(groups)) do.call(paste, c(groups, sep = ", ")) else none
  )
}

# Each repair goes next to the raw forecast of its own group.
rows_by_group <- function(report) {
  groups <- row_names(report)$group
  order(match(groups, groups))
}

join_names <- function(names, between = ", ") {
  paste0(
    names$group, ifelse(nzchar(names$group) & nzchar(names$forecast), between, ""), names$forecast
  )
}

# The table for `measures` (labels, named by column): `cells`, with names for its rows and columns,
# and its `layout`. Up to `beside` rows of the report become columns.
report_table <- function(report, details, measures, digits, level, beside) {
  names <- row_names(report)
  rows <- rows_by_group(report)
  if (nrow(report) <= beside) {
    cells <- t(measure_cells(report, details, names(measures), digits, level)[rows, , drop = FALSE])
    dimnames(cells) <- list(unname(measures), join_names(names, "\n")[rows])
    return(list(cells = cells, layout = "beside"))
  }
  if (nrow(report) > most_listed && any(names$group != names$group[[1L]])) {
    return(list(cells = cells_over_groups(report, details, measures, digits), layout = "range"))
  }
  telling <- utils::head(headline_measures(names(measures)), 3L)
  compared <- c(paste0(ranking_score(names(measures)), "_diff"), "relative_skill")
  measures <- measures[names(measures) %in% c("n", "events", telling, compared, "p_value")]
  cells <- measure_cells(report, details, names(measures), digits, level)[rows, , drop = FALSE]
  dimnames(cells) <- list(join_names(names)[rows], unname(measures))
  list(cells = cells, layout = "listed")
}

# For each forecast, the median and the range over its groups.
cells_over_groups <- function(report, details, measures, digits) {
  measures <- measures[!startsWith(names(measures), "p_")]
  forecasts <- row_names(report)$forecast
  rows <- split(seq_along(forecasts), factor(forecasts, unique(forecasts)))
  cells <- lapply(names(measures), function(measure) {
    values <- replace(report[[measure]], is_baseline_difference(report, details, measure), NA)
    ranges <- t(vapply(rows, function(at) {
      stats::quantile(values[at], c(0.5, 0, 1), na.rm = TRUE, names = FALSE)
    }, numeric(3L)))
    replace(show_measure(ranges, measure, digits), is.na(ranges[, 2L]), "")
  })
  `dimnames<-`(do.call(rbind, cells), list(unname(measures), names(rows)))
}

# Lines for a matrix of text, in as many blocks of columns as the width needs. A column's name may
# have two lines.
table_lines <- function(cells) {
  heads <- strsplit(colnames(cells), "\n", fixed = TRUE)
  depth <- max(lengths(heads))
  heads <- matrix(
    vapply(heads, function(head) c(character(depth - length(head)), head), character(depth)), depth,
    ncol(cells)
  )
  stub <- format(clip_text(c(character(depth), rownames(cells)), 36L))
  text <- rbind(clip_text(heads, 40L), cells)
  columns <- lapply(
    seq_len(ncol(text)), function(j) paste0("  ", format(text[, j], justify = "right"))
  )
  blocks <- list(stub)
  for (column in columns) {
    last <- blocks[[length(blocks)]]
    full <- nchar(last[[1L]], "width") + nchar(column[[1L]], "width") > line_width
    blocks[[length(blocks) + full]] <- paste0(if (full) stub else last, column)
  }
  trimws(utils::head(unlist(lapply(blocks, c, "")), -1L), "right")
}
