# The local repair of a binary classifier: a shift, which varies with the covariates, of the logit
# of probabilities that are already calibrated overall.

local_binary_repair <- function() {
  list(
    try = try_local_binary, apply = apply_local_binary, gains = local_log_gains,
    stackings = function(data, model) TRUE
  )
}

# Nearer to 0 or 1 than this, a probability says more than the fit's rows could bear out.
local_logit_limit <- 14

logit_column <- function(p) {
  list("predicted logit" = clamp(bounded_logit(p), -local_logit_limit, local_logit_limit))
}

# The event happens when the hidden variable is above minus the logit.
try_local_binary <- function(data, base, folds) {
  column <- logit_column(base)
  event <- data$y == 1
  hidden <- list(
    lower = ifelse(event, -column[[1L]], -Inf), upper = ifelse(event, Inf, -column[[1L]])
  )
  data$base <- base
  # Groups' own fits have seen these outcomes, so a slope on them would amplify their noise.
  on_raw <- !is.null(data$by)
  if (on_raw) column <- raw_column(data$x)
  trial <- try_local_regression(data, hidden, c(data$covariates, column), FALSE, folds)
  if (!is.null(trial)) replace(trial, "fit", list(function() c(trial$fit(), on_raw = on_raw)))
}

raw_column <- function(x) {
  list(prediction = clamp(x, -1e100, 1e100))
}

apply_local_binary <- function(local, x, covariates, baseline) {
  p <- baseline(x)
  column <- if (isTRUE(local[["on_raw"]])) raw_column(x) else logit_column(p)
  effects <- local_effects(local, find_places(local$terms, c(covariates, column)))
  inside_unit(stats::plogis(bounded_logit(p) + local$weight * effects[, 1L]))
}

local_log_gains <- function(trial, stacked, baseline) {
  test <- trial$test
  weights <- c(1, 0.5)
  logits <- bounded_logit(test$base) + test$effects %*% t(c(0, weights))
  losses <- -stats::plogis((2 * test$y - 1) * logits, log.p = TRUE)
  list(
    test = test, weights = weights, gains = losses[, 1L] - losses[, -1L, drop = FALSE],
    score = list(log_score = weighted_mean(losses[, 2L], test$weights)),
    validate = function(weight) {
      new_validation(c(NA, weighted_mean(losses[, 1L + match(weight, weights)], test$weights)))
    }
  )
}
