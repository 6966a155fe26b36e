# Blending by cross-validated log loss, for "auto" with any number of classes.
#
# A candidate is a list of `fit(train)`, `apply(model, x)` and `prior`, its pseudo-count of rows.

candidate <- function(fit, apply, prior = 0.5) {
  list(fit = fit, apply = apply, prior = prior)
}

# A data frame with each candidate's cross-validated log loss and its weight. `chance(p, y)` is the
# probability that `p` gave to what happened, and `prepare(train)` does work that candidates share.
weigh_candidates <- function(data, candidates, folds, chance, prepare = identity, repeats = 1L) {
  score_fold <- function(train, test) {
    train <- prepare(train)
    chances <- vapply(candidates, function(candidate) {
      chance(candidate$apply(candidate$fit(train), test$x), test$y)
    }, numeric(length(test$y)))
    cbind(row_weights(test), matrix(chances, length(test$y)))
  }
  if (!is.null(data$folds)) repeats <- 1L
  scored <- do.call(rbind, unlist(recursive = FALSE, lapply(seq_len(repeats), function(round) {
    cross_validate(data, folds, score_fold, data$y, 10L + round)
  })))
  prior <- vapply(candidates, `[[`, 1, "prior", USE.NAMES = FALSE)
  result <- list(
    method = names(candidates), log_score = NA_real_ * prior, weight = prior / sum(prior)
  )
  if (length(scored)) {
    weights <- scored[, 1L] / repeats
    chances <- pmax(scored[, -1L, drop = FALSE], 1e-100)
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
