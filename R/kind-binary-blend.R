# Blending by cross-validated log loss, for "auto" with any number of classes.
#
# Beyond select-evaluate.R's fields, a candidate may have `prior`, its pseudo-count of rows, and
# `most_classes`.

# A pseudo-count of a half is Jeffreys's. That of "none" leaves calibrated input mostly alone.
default_prior <- 0.5
unchanged_prior <- 8

# What a risk of 50% loses by being 3 points off.
negligible_log_loss <- 0.002

# The `candidates` and `validation` of a blend. `chance(p, y)` is the probability that `p` gave to
# what happened. Rows that err together count `discount` times less.
weigh_candidates <- function(data, candidates, folds, chance, prepare, discount, repeats = 1L) {
  judge <- function(candidate, model, test) chance(candidate$apply(model, test$x), test$y)
  # Classes are dealt into folds in the order of their names, so the columns' order is irrelevant.
  strata <- if (is.matrix(data$x)) label_ids(data$spec$classes)[data$y] else data$y
  trial <- evaluate_candidates(data, candidates, folds, judge, prepare, strata, repeats)
  prior <- vapply(unname(candidates), function(each) each[["prior"]] %||% default_prior, 1)
  result <- list(
    method = names(candidates), log_score = NA_real_ * prior, weight = prior / sum(prior)
  )
  if (is.null(trial)) return(list(candidates = list2DF(result)))
  weights <- trial$test$weights / discount
  chances <- pmax(do.call(cbind, unname(trial$values)), 1e-100)
  log_loss <- function(chances) -drop(crossprod(log(chances), weights / sum(weights)))
  result$log_score <- log_loss(chances)
  # A candidate keeps its pseudo-count only while it is within about 5 nats of the best.
  behind <- sum(weights) * (result$log_score - min(result$log_score))
  result$weight <- mixing_weights(chances, weights, 0.05 + prior * stats::plogis(5 - behind))
  raw <- result$method == "none"
  losses <- c(result$log_score[raw], log_loss(chances %*% result$weight))
  # Even a small share of a shrunken fit ruins probabilities that are rightly near 0 and 1. The
  # weights were chosen on these rows, which by Akaike's argument flatters the blend by up to a nat.
  # On few rows a nat is a fault that matters, so the margin is never more than is negligible.
  if (losses[[1L]] - losses[[2L]] <= min(1 / sum(weights), negligible_log_loss)) {
    result$weight <- as.double(raw)
    losses[[2L]] <- losses[[1L]]
  }
  list(candidates = list2DF(result), validation = new_validation(losses))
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

# The blend that weigh_candidates() chose, with its members fitted to all of `data`.
fit_members <- function(data, candidates, choice) {
  announce_stage(data, "Fitting the best candidates to")
  weights <- choice$candidates$weight
  members <- lapply(candidates[weights > 0], function(candidate) candidate$fit(data))
  c(new_blend(members, weights[weights > 0]), choice)
}

apply_members <- function(blend, candidates, x) {
  candidates <- member_candidates(blend, candidates)
  p <- 0
  for (i in seq_along(candidates)) {
    p <- p + blend$weights[[i]] * candidates[[i]]$apply(blend$members[[i]], x)
  }
  inside_unit(p)
}
