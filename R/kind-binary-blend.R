# Blending by cross-validated log loss, for "auto" with any number of classes.
#
# Beyond evaluate.R's fields, a candidate may have `prior`, its pseudo-count of rows, and
# `most_classes`.

# A pseudo-count of a half is Jeffreys's. That of "none" leaves calibrated input mostly alone.
default_prior <- 0.5
unchanged_prior <- 8

# A data frame with each candidate's cross-validated log loss and its weight. `chance(p, y)` is the
# probability that `p` gave to what happened. Rows that err together count `discount` times less.
weigh_candidates <- function(data, candidates, folds, chance, prepare, discount, repeats = 1L) {
  judge <- function(candidate, model, test) chance(candidate$apply(model, test$x), test$y)
  # Classes are dealt into folds in the order of their names, so the columns' order is irrelevant.
  strata <- if (is.matrix(data$x)) label_ids(data$spec$classes)[data$y] else data$y
  trial <- evaluate_candidates(data, candidates, folds, judge, prepare, strata, repeats)
  prior <- vapply(unname(candidates), function(each) each[["prior"]] %||% default_prior, 1)
  result <- list(
    method = names(candidates), log_score = NA_real_ * prior, weight = prior / sum(prior)
  )
  if (!is.null(trial)) {
    weights <- trial$test$weights / discount
    chances <- pmax(do.call(cbind, unname(trial$values)), 1e-100)
    result$log_score <- -drop(crossprod(log(chances), weights / sum(weights)))
    # A candidate keeps its pseudo-count only while it is within about 5 nats of the best.
    behind <- sum(weights) * (result$log_score - min(result$log_score))
    result$weight <- mixing_weights(chances, weights, 0.05 + prior * stats::plogis(5 - behind))
  }
  list2DF(result)
}

# The weights w that maximise sum(weights * log(chances %*% w)) + sum(prior * log(w)). A multiplier
# equal to the total count makes them sum to 1.
mixing_weights <- function(chances, weights, prior) {
  weights <- weights * min(1, 1e6 / sum(weights))
  total <- sum(weights, prior)
  objective <- function(w) {
    if (any(w <= 0)) return(list(value = Inf))
    mixed <- drop(chances %*% w)
    ratios <- chances / mixed
    list(
      value = total * sum(w) - sum(weights * log(mixed), prior * log(w)),
      gradient = total - drop(crossprod(ratios, weights)) - prior / w,
      hessian = crossprod(ratios * sqrt(weights)) + diag(prior / w^2, length(w))
    )
  }
  w <- newton(rep(1 / length(prior), length(prior)), objective, 1e-8, 200L)$theta
  w / sum(w)
}

# The `members` of a blend are the candidates' models, fitted to all of `data`.
fit_members <- function(data, candidates, table) {
  announce_stage(data, "Fitting the best candidates to")
  list(
    members = lapply(candidates, function(candidate) candidate$fit(data)),
    weights = table$weight, candidates = table
  )
}

apply_members <- function(blend, candidates, x) {
  unknown <- setdiff(names(blend$members), names(candidates))
  if (length(unknown)) abort_unknown(unknown)
  candidates <- candidates[names(blend$members)]
  p <- 0
  for (i in seq_along(candidates)) {
    p <- p + blend$weights[[i]] * candidates[[i]]$apply(blend$members[[i]], x)
  }
  inside_unit(p)
}

describe_blend <- function(model) {
  if (identical(names(model$members), "pooled")) return("The pooled fit, adjusted")
  shown <- utils::head(order(-model$weights), max(sum(model$weights >= 0.05), 1L))
  shares <- sprintf("%s %.0f%%", names(model$members)[shown], 100 * model$weights[shown])
  if (length(shown) < length(model$weights)) shares <- c(shares, "...")
  paste0("Blend: ", paste(shares, collapse = ", "))
}
