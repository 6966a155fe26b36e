# The `by` argument: reading it, matching it in predict(), and running a job group by group.

check_labels <- function(labels, n, arg, other = "x") {
  labels <- drop_to_vector(labels)
  plain <- typeof(labels) %in% c("logical", "integer", "double", "character")
  if (!plain || length(labels) != NROW(labels) || inherits(labels, c("predictive", "pit_values"))) {
    abort("`", arg, "` must be a vector of labels, not ", show_type(labels), ".")
  }
  check_same_rows(length(labels), n, arg, other)
  if (!is.null(dim(labels))) dim(labels) <- NULL
  unname(labels)
}

# Labels as text, so that a factor, a string and either kind of number can name the same group.
label_text <- function(labels) {
  text <- if (is.numeric(labels) && !is.object(labels)) {
    sprintf("%.15g", labels + 0)
  } else {
    as.character(labels)
  }
  replace(text, is.na(labels), NA)
}

# 1, 2, ... in the labels' sorted order, whatever the locale; NA stays NA.
label_ids <- function(labels) {
  distinct <- unique(labels)
  text <- label_text(distinct)
  key <- if (is.character(distinct)) enc2utf8(distinct) else distinct
  sorted <- text[order(key, na.last = NA, method = "radix")]
  match(text, unique(sorted), incomparables = NA)[match(labels, distinct)]
}

# A named list of label vectors.
read_by <- function(by, n, other = "x") {
  columns <- if (is.data.frame(by) || (is.list(by) && !is.object(by))) by else list(group = by)
  names <- names(columns)
  if (!length(columns) || is.null(names) || any(is.na(names) | names == "" | duplicated(names))) {
    abort("`by` must be a vector, or a data frame whose columns have distinct names.")
  }
  lapply(columns, check_labels, n, "by", other)
}

# `index` gives each row's group, and `table` has a row for each group, sorted.
index_groups <- function(columns) {
  index <- Reduce(
    function(index, ids) label_ids((index - 1) * max(ids, 1, na.rm = TRUE) + ids),
    lapply(columns, label_ids)
  )
  first <- match(seq_len(max(index, 0L, na.rm = TRUE)), index)
  list(index = index, table = take_groups(columns, first))
}

take_groups <- function(columns, rows) {
  list2DF(lapply(columns, `[`, rows))
}

group_names <- function(groups) {
  do.call(paste, c(unname(lapply(groups, label_text)), sep = ", "))
}

# Each new row's place in `groups`: NA where `by` is missing, and one past them where it is unseen.
match_groups <- function(by, groups, n, unseen) {
  columns <- read_by(by, n, "newdata")
  if (length(columns) == 1L && length(groups) == 1L) names(columns) <- names(groups)
  if (!setequal(names(columns), names(groups))) {
    abort("`by` must have the columns that the fit was made with: ", show_names(names(groups)), ".")
  }
  new <- index_groups(columns[names(groups)])
  both <- Map(function(old, new) c(label_text(old), label_text(new)), groups, new$table)
  ids <- index_groups(both)$index
  known <- seq_len(nrow(groups))
  found <- match(ids[-known], ids[known])
  if (anyNA(found) && unseen == "error") {
    abort(
      "`by` has ", count_of(sum(is.na(found)), "group"), " that the fit never saw: ",
      show_values(group_names(new$table)[is.na(found)]),
      ". To give them the fit to all groups together, use `unseen = \"pooled\"`."
    )
  }
  replace(found, is.na(found), nrow(groups) + 1L)[new$index]
}

# The rows of each of `count` groups.
rows_by_index <- function(index, count) {
  levels <- as.character(seq_len(count))
  unname(split(seq_along(index), structure(index, levels = levels, class = "factor")))
}

# Calls `fn` on each group's data, or gives NULL for a group that is not `chosen`. Errors name their
# group; so do warnings, gathered by message.
map_groups <- function(data, fn, chosen = NULL) {
  groups <- data$spec$groups
  if (is.null(groups)) return(list(fn(data)))
  rows <- rows_by_index(data$by, nrow(groups))
  data$spec$groups <- NULL
  data$by <- NULL
  names <- group_names(groups)
  warnings <- rep(NA_character_, length(rows))
  results <- lapply_with_progress(seq_along(rows), function(group) {
    if (isFALSE(chosen[group])) return(NULL)
    withCallingHandlers(
      fn(take_rows(data, rows[[group]])),
      recalibrate_error = function(error) {
        abort("In group ", show_values(names[[group]]), " of `by`: ", conditionMessage(error))
      },
      recalibrate_warning = function(warning) {
        warnings[[group]] <<- conditionMessage(warning)
        invokeRestart("muffleWarning")
      }
    )
  })
  for (message in utils::head(unique(warnings[!is.na(warnings)]), 10L)) {
    warn("In group ", show_values(names[warnings %in% message]), " of `by`: ", message)
  }
  results
}

# One data frame from a table for each group, with the groups' columns first.
stack_groups <- function(tables, groups) {
  stacked <- stack_tables(tables)
  if (is.null(groups)) return(stacked)
  clash <- intersect(names(groups), names(stacked))
  if (length(clash)) {
    abort("`by` has a column ", show_names(clash), ", a name that the result needs. Rename it.")
  }
  sizes <- vapply(tables, function(table) length(table[[1L]]), 1L)
  list2DF(c(take_groups(groups, rep(seq_along(tables), sizes)), stacked))
}

# rbind() for many small tables (lists or data frames) with the same columns, in linear time.
stack_tables <- function(tables) {
  columns <- stats::setNames(nm = names(tables[[1L]]))
  list2DF(lapply(columns, function(name) unname(do.call(c, lapply(unname(tables), `[[`, name)))))
}
