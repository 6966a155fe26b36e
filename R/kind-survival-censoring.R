# Inverse probability of censoring weights, from a Cox model of the censoring in strata of the
# stated risk (Robins and Finkelstein 2000).
#
# The rows have `time`, and `ended`, which is TRUE where something other than censoring ended the
# follow-up. `risks` has a column for each forecast that is compared, and rises with its risk.
# `censoring` holds the user's variables, and `spec$marginal` asks for none at all.

# For a kind's `x`, `y` and `spec`: `data` with the fields that `censoring` gives.
with_censoring_variables <- function(data, censoring) {
  if (is.null(censoring)) return(data)
  frame <- censoring_frame(censoring)
  if (!length(frame)) {
    data$spec$marginal <- TRUE
    return(data)
  }
  check_same_rows(nrow(frame), length(data$y), "censoring")
  terms <- attr(frame, "terms")
  frame[] <- Map(function(x, name) {
    if (!is.matrix(x)) x <- read_covariate(x, paste0("censoring$", encodeString(name)))
    if (!is.factor(x)) return(check_finite(unclass(x), "censoring"))
    if (nlevels(x) > 1L) x else as.double(x)
  }, frame, names(frame))
  if (sum(pmax(vapply(frame, nlevels, 1L) - 1L, 1L)) > max_covariates) {
    abort(
      "`censoring` has over ", max_covariates,
      " variables and levels. Leave out ids, and keep what ",
      "bears on both the censoring and the outcome."
    )
  }
  frame <- stats::model.frame(~ ., frame, na.action = stats::na.pass)
  if (!is.null(terms)) attr(frame, "terms") <- terms
  data$censoring <- unname(stats::model.matrix(attr(frame, "terms"), frame)[, , drop = FALSE])
  data$spec$adjusted <- TRUE
  data
}

censoring_frame <- function(censoring, rows = NULL) {
  if (is.data.frame(censoring)) return(as.data.frame(censoring))
  if (!inherits(censoring, "formula") || length(censoring) != 2L) {
    abort(
      "`censoring` must be a data frame, or a one-sided formula such as `~ age + sex`, not ",
      show_type(censoring), "."
    )
  }
  if (!length(all.vars(censoring))) return(data.frame())
  tryCatch(
    stats::model.frame(censoring, rows, na.action = stats::na.pass),
    error = function(error) abort("`censoring` cannot be evaluated: ", conditionMessage(error))
  )
}

# Forecasts that are compared share their weights. `risk(data)` gives one forecast's risks.
share_risks <- function(sets, risk) {
  if (length(sets) == 1L) return(sets)
  risks <- do.call(cbind, lapply(unname(sets), function(data) {
    x <- risk(data)
    replace(x, is.na(x), if (all(is.na(x))) 0 else stats::median(x, na.rm = TRUE))
  }))
  lapply(sets, replace, "risks", list(risks))
}

# Mid-ranks on the normal scale, which one wild risk score cannot sway.
normal_ranks <- function(x, weights) {
  stats::qnorm(clamp(weighted_ranks(x, weights), 0.005, 0.995))
}

# Five strata remove about 90% of a confounder's bias (Cochran 1968). The regression within them
# takes the rest, and the strata free it from assuming proportional hazards.
max_strata <- 8
stratum_rows <- 100

# A stratum's outcomes at the horizon rest on at least this many rows followed that far.
min_followed <- 5

# How many rows each row counts for. A sampling weight adds none.
row_counts <- function(data) {
  if (is_sampled(data)) rep(1, NROW(data$x)) else row_weights(data)
}

# How long each row was followed. With a delayed entry, censoring runs on the time since then.
followed_for <- function(data, horizon) {
  if (is.null(data[["entry"]])) data$time else pmin(data$time, horizon) - data$entry
}

is_lost <- function(data, horizon = data$spec$horizon) {
  !data$ended & data$time < horizon
}

# Strata of `rank`, each joined to the next until enough of it is followed, or none of it is lost.
risk_strata <- function(data, rank, horizon) {
  count <- clamp(floor(row_count(data) / stratum_rows), 1, max_strata)
  bins <- 1 + ceiling(count * weighted_ranks(rank, data$weights))
  bins <- cumsum(tabulate(bins) > 0L)[bins]
  sums <- sums_by(cbind(row_counts(data) * (data$time >= horizon), is_lost(data, horizon)), bins)
  strata <- integer(nrow(sums))
  open <- c(0, 0)
  closed <- 0L
  for (bin in seq_along(strata)) {
    strata[[bin]] <- closed + 1L
    open <- open + sums[bin, ]
    if (open[[1L]] >= min_followed || open[[2L]] == 0) {
      closed <- closed + 1L
      open <- c(0, 0)
    }
  }
  strata <- pmin(strata, max(closed, 1L))
  strata[bins]
}

# Each row's stratum and relative `risk` of censoring before `horizon`, with the regression
# `fitted`.
censoring_model <- function(data, horizon) {
  lost <- is_lost(data, horizon)
  model <- list(strata = rep(1L, length(lost)), risk = rep(1, length(lost)))
  if (!any(lost) || isTRUE(data$spec$marginal)) return(model)
  risks <- lapply(seq_len(ncol(data$risks)), function(j) data$risks[, j])
  ranks <- do.call(cbind, unique(lapply(risks, normal_ranks, data$weights)))
  model$strata <- risk_strata(data, rowMeans(ranks), horizon)
  x <- cbind(ranks, data[["censoring"]], data[["entry"]])
  x <- x[, apply(x, 2L, function(column) any(column != column[[1L]])), drop = FALSE]
  model$sets <- risk_sets(data, followed_for(data, horizon), lost, model$strata, gone_first = TRUE)
  if (!ncol(x)) return(model)
  x <- x / rep(apply(abs(x), 2L, max), each = nrow(x))
  x <- x / rep(column_sds(x, row_weights(data)), each = nrow(x))
  # A standard normal prior keeps the weights finite where a variable separates the censored rows.
  model$fitted <- fit_hazards(x, model$sets, precision = 1)
  model$risk[model$sets$order] <- model$fitted$risk
  model
}

# The rows' censoring `weights` at `horizon`: 0 for a row that is lost by then, and otherwise 1 over
# the product-limit chance of being followed until its outcome is known, scaled to keep the weight
# of its stratum. `pseudo_values(x)` has the mean of `weights * x` for each column of `x`, and
# varies as that mean's influence function, which allows for the weights being estimated.
censoring_weights <- function(data, horizon, model = censoring_model(data, horizon)) {
  lost <- is_lost(data, horizon)
  if (!any(lost) || all(lost)) return(list(weights = as.double(!lost), pseudo_values = identity))
  sets <- model$sets %||% risk_sets(
    data, followed_for(data, horizon), lost, model$strata, gone_first = TRUE
  )
  risk <- model$risk[sets$order]
  at_risk <- later_sums(sets$weights * risk, sets)[sets$first]
  leaving <- tie_sums((sets$weights * risk)[sets$at], sets)
  staying <- pmax(at_risk - leaving, 1e-15 * at_risk)
  hazard <- drop(passed_sums(log(at_risk / staying) * sets$failed / leaving, sets$first, sets))
  weights <- replace(exp(pmin(risk * hazard, 50)), sets$at, 0)
  totals <- sums_by(cbind(sets$weights, sets$weights * weights), sets$strata)
  weights <- weights * (totals[, 1L] / totals[, 2L])[sets$strata]
  at_ties <- function(x) replace(numeric(length(risk)), sets$first, x)
  shares <- at_ties(1 / at_risk)
  steps <- at_ties(sets$failed / staying)
  fitted <- model$fitted
  pulls <- if (!is.null(fitted)) fitted$scores %*% solve(fitted$information, tol = 0)
  pseudo_values <- function(x) {
    .Call(
      ffi_pseudo_values, if (is.double(x)) x else x + 0, sets$order, sets$strata, sets$weights,
      weights, risk, shares, steps, fitted$slopes, pulls
    )
  }
  list(weights = replace(weights, sets$order, weights), pseudo_values = pseudo_values)
}

# A row that is lost counts for nothing, even if its loss is infinite.
weigh_losses <- function(losses, censoring) {
  replace(censoring$weights * losses, censoring$weights == 0, 0)
}

# Losses with the same mean, whose spread gives its standard error.
report_losses <- function(losses, censoring) {
  weighted <- weigh_losses(losses, censoring)
  if (is.finite(sum(weighted))) censoring$pseudo_values(losses) else weighted
}
