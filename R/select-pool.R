# Several forecasts of the same rows, pooled with weights that are learnt. A kind's pooling is
#
#   read(data, first)            a member's `x`, in the shape of the first member's
#   learn(members, data, all)    a model, whose `weights` have the members' order. `data$row` says
#                                which of the members' rows these are. For a group, `all` is the
#                                model of all rows
#   follow(members, data)        a model whose fields have a row for each row, from earlier outcomes
#   combine(members, model, spec)  the pool, from a model whose fields have one row or one for each
#   scale                        optional: words for print(), if the weights are not shares
#
# `members` is a named list in a fixed order, so that the user's order changes nothing.

# The rows, with the equal pool as `x` and the members in `spec`.
read_members <- function(x, y, about) {
  check_forecast_names(x)
  sets <- once_each(lapply(x, read_rows, y, about))
  check_comparable(sets)
  data <- sets[[1L]]
  if (inherits(data$x, "pit_values")) abort("PITs cannot be pooled: give the forecasts, and `y`.")
  pooling <- kind_pooling(data)
  members <- lapply(sets[order(enc2utf8(names(x)), method = "radix")], pooling$read, data)
  equal <- list(weights = t(rep(1 / length(x), length(x))))
  data$x <- pooling$combine(members, equal, data$spec)
  data$spec$members <- members
  data$spec$listed <- names(x)
  data
}

# Takes the members, for the rows that are left, out of `spec`.
split_members <- function(data) {
  members <- data$spec$members
  if (!is.null(data$position)) members <- lapply(members, slice, data$position)
  data$spec$members <- NULL
  list(members = members, data = c(data, list(row = seq_len(NROW(data$x)))))
}

# The rows with the learnt pool as `x`. `spec$pool` has a row for each group and a last for all.
read_pooled <- function(x, y, about, na.rm) {
  data <- read_members(x, y, about)
  given <- split_members(keep_rows(data, usable_rows(data, na.rm), scoring = TRUE))
  data <- given$data
  check_weight_type(data)
  pooling <- kind_pooling(data)
  all <- pooling$learn(given$members, data, NULL)
  learn_group <- function(rows) pooling$learn(given$members, rows, all)
  models <- c(if (!is.null(data$by)) map_groups(data, learn_group), list(all))
  pool <- list(members = names(given$members), listed = names(x), model = stack_sketches(models))
  data$spec <- c(data$spec[names(data$spec) != "listed"], list(pool = pool))
  data$x <- pool_new(data, given$members, data$by, read = FALSE)
  kind_prepare(data[names(data) != "row"])
}

# The pool of `members` in the groups `by`.
pool_new <- function(fit, members, by, read = TRUE) {
  pool <- fit$spec$pool
  if (read) members <- lapply(members[pool$members], function(x) kind_read_new(fit, x))
  sizes <- unique(vapply(members, NROW, 1))
  if (length(sizes) > 1L) abort("The forecasts in `newdata` must have the same length.")
  model <- lapply(pool$model, slice, pmax(by %||% 1L, 1L, na.rm = TRUE))
  kind_pooling(fit)$combine(members, model, fit$spec)
}

# The rows with the pool of each date as `x`, and its `pool_weights`.
pool_online <- function(data) {
  given <- split_members(data)
  data <- given$data
  pooling <- kind_pooling(data)
  model <- pooling$follow(given$members, data)
  data$x <- pooling$combine(given$members, model, data$spec)
  if (inherits(data$x, "predictive")) return(data)
  colnames(model$weights) <- names(given$members)
  c(data, list(pool_weights = model$weights[, data$spec$listed, drop = FALSE]))
}

# Forecasts of a number hold their own history. Probabilities get it as attributes.
with_history <- function(result, data, in_place) {
  if (is.null(data[["pool_weights"]])) return(result)
  structure(result, weights = in_place(data$pool_weights), pooled = in_place(data$x))
}

pool_weights <- function(fit, group) {
  pool <- fit$spec[["pool"]]
  if (!is.null(pool)) stats::setNames(pool$model$weights[group, ], pool$members)[pool$listed]
}

pool_terms <- function(fit, group) {
  weights <- pool_weights(fit, group)
  if (!is.null(weights)) stats::setNames(weights, paste0("pool_", names(weights)))
}

# Lines for print().
describe_pool <- function(fit, most = 10L) {
  if (is.null(fit$spec[["pool"]])) return(NULL)
  weights <- sort(pool_weights(fit, NROW(fit$groups) + 1L), decreasing = TRUE)
  shown <- utils::head(weights, most)
  c(
    paste0(
      "A pool of ", count_of(length(weights), "forecast"), ", with weights",
      if (!is.null(fit$groups)) " over all groups", kind_pooling(fit)[["scale"]], ":"
    ),
    sprintf("  %.2f  %s", shown, encodeString(names(shown))),
    if (length(weights) > most) paste("  and", length(weights) - most, "more: see weights()"),
    "The pool is then repaired as follows."
  )
}
