# Comparing the forecasts of a list, each pair on the rows that it shares.

# `finished` has the finished rows of each forecast, group and class. They gain their differences
# from the first forecast's, and `relative_skill`.
with_comparisons <- function(finished, sets, options) {
  keys <- lapply(sets, function(data) {
    groups <- data$spec$groups
    if (is.null(groups)) "" else do.call(paste, lapply(lapply(groups, label_keys), encodeString))
  })
  classes <- names(finished[[1L]][[1L]])
  for (key in unique(unlist(keys))) {
    groups <- vapply(keys, match, 1L, x = key)
    present <- which(!is.na(groups))
    rivals <- Map(
      function(own, group) in_class_order(own[[group]], classes), finished[present], groups[present]
    )
    for (class in seq_along(rivals[[1L]])) {
      compared <- compare_rows(lapply(rivals, `[[`, class), present[[1L]] == 1L, options)
      for (i in seq_along(present)) rivals[[i]][[class]] <- compared[[i]]
    }
    for (i in seq_along(present)) finished[[present[[i]]]][[groups[[present[[i]]]]]] <- rivals[[i]]
  }
  finished
}

in_class_order <- function(rows, classes) {
  if (!setequal(names(rows), classes)) {
    abort("To be judged by class, the forecasts in `x` must have columns for the same classes.")
  }
  if (is.null(classes)) rows else rows[match(classes, names(rows))]
}

# `rivals` has a finished row for each forecast. The first is the baseline, if it `has_baseline`.
compare_rows <- function(rivals, has_baseline, options) {
  skills <- relative_skills(rivals)
  first <- rivals[[1L]]
  first$paired <- call_with_options(kind_paired, first$data, options)
  lapply(seq_along(rivals), function(i) {
    own <- rivals[[i]]
    changes <- paired_differences(own, first, options, i == 1L)
    if (!has_baseline) changes[] <- list(interval(NA, no_error))
    for (measure in names(changes)) {
      own$row[paste0(measure, c("_diff", "_se"))] <- changes[[measure]][c("estimate", "se")]
    }
    own$row$relative_skill <- skills[[i]]
    names(changes) <- paste0(names(changes), "_diff")
    if (i > 1L) own$intervals <- c(own$intervals, named_intervals(changes))
    own
  })
}

# An interval for the difference in each score, and in each of the kind's paired measures.
paired_differences <- function(own, first, options, same) {
  data <- own$data
  if (!is.null(first$data$memory)) data$memory <- max(data$memory, first$data$memory)
  if (!identical(data$position, first$data$position)) {
    at <- match(data$position, first$data$position)
    if (all(is.na(at))) {
      return(lapply(c(own$losses, first$paired), function(x) interval(NA, no_error)))
    }
    own$losses <- lapply(own$losses, `[`, !is.na(at))
    first$losses <- lapply(first$losses, `[`, at[!is.na(at)])
    first$paired <- call_with_options(kind_paired, take_rows(first$data, at[!is.na(at)]), options)
    data <- take_rows(data, which(!is.na(at)))
  }
  paired <- if (same) first$paired else call_with_options(kind_paired, data, options)
  Map(function(mine, theirs) {
    interval(weighted_mean(mine - theirs, data$weights), mean_error(mine - theirs, data))
  }, c(own$losses, paired), c(first$losses, first$paired))
}

# The first of these that a report has ranks its forecasts.
ranking_scores <- c("wis", "crps", "brier")

ranking_score <- function(measures) {
  intersect(ranking_scores, measures)[1L]
}

# The geometric mean of each forecast's ratios to all, itself included (Cramer et al. 2022).
relative_skills <- function(rivals) {
  score <- ranking_score(names(rivals[[1L]]$losses))
  positions <- lapply(rivals, function(own) row_positions(own$data))
  rows <- unique(unlist(unique(positions)))
  positions <- lapply(positions, match, rows)
  losses <- weights <- matrix(0, length(rows), length(rivals))
  own <- vapply(rivals, function(own) own$row[[score]], 1)
  for (i in which(is.finite(own))) {
    weights[positions[[i]], i] <- row_weights(rivals[[i]]$data)
    losses[positions[[i]], i] <- rivals[[i]]$losses[[score]]
  }
  means <- crossprod(weights * losses, weights > 0) / crossprod(weights, weights > 0)
  ratios <- `diag<-`(means / t(means), 1)
  ifelse(is.finite(own), exp(rowMeans(log(pmax(ratios, 0)), na.rm = TRUE)), own)
}
