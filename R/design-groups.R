# The `by` argument: reading it, matching it in predict(), and running a job group by group.

# A named list of label vectors.
read_by <- function(by, n, other = "x", typos = TRUE) {
  columns <- if (has_group_columns(by)) by else list(group = by)
  names <- names(columns)
  if (!length(columns) || is.null(names) || any(is.na(names) | names == "" | duplicated(names))) {
    abort("`by` must be a vector, or a data frame whose columns have distinct names.")
  }
  lapply(columns, check_labels, n, "by", other, typos)
}

has_group_columns <- function(by) {
  is.data.frame(by) || (is.list(by) && !is.object(by))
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
  if (any(vapply(columns, inherits, NA, "integer64"))) need_package("bit64")
  list2DF(lapply(columns, slice, rows))
}

group_names <- function(groups) {
  do.call(paste, c(unname(lapply(groups, label_text)), sep = ", "))
}

# As in "site = North, horizon = 24 hours". A bare vector of words speaks for itself.
group_titles <- function(groups) {
  parts <- Map(function(labels, name) {
    text <- label_text(labels)
    if (identical(class(labels), "difftime")) text <- paste(text, units(labels))
    named <- name != "group" || is.numeric(labels) || is.logical(labels)
    if (named) paste(name, "=", text) else text
  }, groups, names(groups))
  do.call(paste, c(unname(parts), sep = ", "))
}

# The variable that the user gave as `by`, if it was written `site` or `data$site`; otherwise NULL.
by_variable <- function(expression, by) {
  if (is.null(by) || has_group_columns(by)) return(NULL)
  if (is.call(expression) && identical(expression[[1L]], quote(`$`))) expression <- expression[[3L]]
  if (is.name(expression)) as.character(expression)
}

# A bare vector's column is always `group`, but words and titles use its variable's name.
name_by_variable <- function(groups, diagnosis) {
  variable <- setdiff(attr(diagnosis, "variable"), c(names(groups), "forecast"))
  if (length(variable)) names(groups)[names(groups) == "group"] <- variable
  groups
}

# Each new row's place in `groups`: NA where `by` is missing, and one past them where it is unseen.
match_groups <- function(by, groups, n, unseen) {
  columns <- read_by(by, n, "newdata", typos = FALSE)
  # A bare vector, then or now, has no name to disagree with.
  unnamed <- !has_group_columns(by) || identical(names(groups), "group")
  if (unnamed && length(columns) == 1L && length(groups) == 1L) names(columns) <- names(groups)
  if (!setequal(names(columns), names(groups))) {
    abort("`by` must have the columns that the fit was made with: ", show_names(names(groups)), ".")
  }
  new <- index_groups(columns[names(groups)])
  both <- Map(joint_keys, groups, new$table)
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

# Keys for the fit's labels and then the new ones. Labels of different kinds can only go by their
# text.
joint_keys <- function(old, new) {
  if (label_kind(old) == label_kind(new)) return(c(label_keys(old), label_keys(new)))
  if (label_kind(new) == "duration") {
    warn(
      "`by` holds durations in ", units(new), ", but the fit's groups have no unit, so they are ",
      "matched by their number or text alone. Give `by` as the fit had it."
    )
  }
  sub(" 00:00:00$", "", c(label_text(old), label_text(new)))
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
