# From censored rows to a classifier's: those whose outcome at the horizon is known, with their
# censoring weights as sampling weights.

horizon_weights <- function(data) {
  data$risks <- data[["risks"]] %||% cbind(data$x)
  step <- data$spec$resolution
  if (!is.null(step)) {
    # Rounded events are spread evenly over their step, among the rows that were censored during it.
    spread <- (rank(data$x, ties.method = "first") * (sqrt(5) - 1) / 2) %% 1
    data$time <- data$time - step * spread * (data$ended & data$time <= data$spec$horizon)
  }
  censoring_weights(data, data$spec$horizon)
}

# A row can have only one weight, so one with a frequency becomes that many `copies`.
known_outcomes <- function(data, censoring = horizon_weights(data), copies = can_copy(data)) {
  rows <- data[!names(data) %in% c("time", "ended", "risks", "censoring")]
  rows$task <- "binary"
  if (all(censoring$weights == 1)) return(rows)
  counts <- row_counts(data)
  rows$weights <- censoring$weights * row_weights(data)
  known <- which(rows$weights > 0)
  if (!copies) {
    # The frequencies shrink by the design effect instead.
    variance <- rows$weights * kind_residual_variance(rows)
    rows$weights <- rows$weights * sum(variance) / sum(variance * censoring$weights)
    return(take_rows(rows, known))
  }
  known <- rep(known, round(counts[known]))
  rows$weights <- rows$weights / counts
  rows$weighting <- "sampling"
  rows <- take_rows(rows, known)
  # The lost rows have an influence too. Clusters and dates have no place for it, and there the
  # weights are taken as known, which errs on the safe side (Robins, Rotnitzky and Zhao 1994).
  if (length(independent_units(data))) return(rows)
  weights <- rows$weights
  rows$spec$expand <- function(terms) {
    influence <- matrix(0, length(counts), ncol(terms))
    influence[known, ] <- terms / weights
    censoring$pseudo_values(influence) * (row_weights(data) / sqrt(counts))
  }
  rows
}

can_copy <- function(data) {
  row_count(data) <= max(1e6, 10 * length(data$x)) && all(is_whole(row_counts(data)))
}

all_ended <- function(data) {
  all(data$ended[data$time == max(data$time)])
}

# The outcomes of the rows still at risk rest on the last that are followed. Fewer than this many
# may not stand for ten times their number, if that is a tenth of all rows.
min_carrying <- 20

# NULL, or a clause that says why the follow-up cannot show the risk by the horizon.
why_unfollowed <- function(data) {
  last <- max(data$time)
  beyond <- if (last < data$spec$horizon) {
    paste("beyond the follow-up in `y`, which ends at", show_values(last))
  }
  if (!is.null(beyond) && !all_ended(data)) return(beyond)
  if (enter_too_early(data)) return("further from some rows' entry than any row is followed")
  tail <- data$time >= min(data$spec$horizon, last)
  count <- sum(row_counts(data)[tail])
  weight <- if (count < min_carrying) carried_weight(data, tail) else 0
  if (weight == 0) return(NULL)
  beyond %||% if (weight > 10) {
    paste0(
      "and the follow-up in `y` reaches it in only ", count_of(count, "row"),
      ", which would stand for ", show_count(signif(weight * count, 2L))
    )
  }
}

# The censoring weight of the rows in the `tail`; 0 if they stand for under a tenth of all rows.
carried_weight <- function(data, tail) {
  if (!any(is_lost(data))) return(0)
  data$spec$marginal <- TRUE
  weight <- max(censoring_weights(data, data$spec$horizon)$weights[tail])
  if (isTRUE(weight * sum(row_weights(data)[tail]) >= total_weight(data) / 10)) weight else 0
}

# Weights can stand in for lost rows only if some like them are followed to the horizon.
enter_too_early <- function(data) {
  if (is.null(data[["entry"]]) || !any(is_lost(data))) return(FALSE)
  spans <- data$spec$horizon - data$entry
  weighted_mean(spans > max(data$time - data$entry), data$weights) > 0.01
}
