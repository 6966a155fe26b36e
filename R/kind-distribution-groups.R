# How "auto" for distributions departs from the pooled fit in each group.

# A group this large is always compared on its own, so at most 50 are.
large_group_share <- 0.02

fit_auto_distribution_groups <- function(data, pooled, folds = 5, candidates = NULL) {
  sizes <- group_weights(data)
  large <- sizes >= large_group_share * sum(sizes)
  chosen <- sizes >= min_auto_rows
  if (any(chosen & !large)) chosen <- chosen & (large | seem_miscalibrated(data, pooled))
  plain <- is.null(candidates) && is.null(block_folds(data, folds))
  adjusted <- plain & chosen & !large & sizes < min_compared_rows
  candidates <- distribution_candidates(candidates)
  models <- map_groups(data, chosen = chosen & !adjusted, function(group) {
    if (!is.null(why_unrepaired(group))) return(NULL)
    baseline <- new_blend(list(pooled = pooled), floor = pooled[["floor"]])
    model <- choose_repair(group, baseline, folds, candidates)
    if (is.null(model) || identical(names(model$members), "pooled")) return(NULL)
    if ("pooled" %in% names(model$members)) model$members$pooled <- list()
    model
  })
  if (any(adjusted)) models[adjusted] <- adjust_groups(data, pooled, which(adjusted))
  models
}

# One of many groups with fewer independent rows cannot tell the candidates apart.
min_compared_rows <- 50

# The groups' variances are pulled together as by this many rows.
shared_variance_rows <- 8

# For each of `groups`, the pooled fit followed by a shift and a stretch of its PITs, by empirical
# Bayes: the predictive distribution of a normal model whose priors are estimated from the groups.
adjust_groups <- function(data, pooled, groups) {
  data <- take_rows(data, which(data$by %in% groups))
  pits <- with_predictions(data, apply_blend(pooled, data$x))[c("x", "z", "upper", "weights")]
  pits <- replace(Filter(length, pits), "x", list(pits$z))
  each <- vapply(unname(split(seq_along(data$by), data$by)), function(rows) {
    own <- take_rows(pits, rows)
    c(unlist(fit_affine_map(own)$map[c("shift", "stretch")]), n = total_weight(own))
  }, numeric(3L))
  n <- each["n", ]
  squares <- n * each["stretch", ]^2
  df <- n - 1 + shared_variance_rows
  variances <- (squares + shared_variance_rows * stats::median(squares / (n - 1))) / (df - 2)
  between <- max(mean(each["shift", ]^2 - variances / n), 0)
  kept <- between / (between + variances / n)
  Map(function(shift, stretch) {
    # Beyond its knots a linear map keeps the forecast's tails, and so its mean.
    then <- list(kind = "linear", old = shift + c(-3, 3) * stretch, new = c(-3, 3))
    new_blend(list(pooled = list()), floor = pooled[["floor"]], then = then)
  }, unname(kept * each["shift", ]), unname(sqrt(variances * (1 + kept / n))))
}

# Screening many groups saves time, and gives chance fewer tries. The test is Neyman's, on the first
# two Legendre polynomials of the PITs, at a false discovery rate of 10%.
seem_miscalibrated <- function(data, pooled) {
  data <- thin_groups(data, 1000L)
  sums <- 0
  for (rows in chunks(seq_along(data$by), 1)) {
    part <- take_rows(data, rows)
    pits <- with_predictions(part, apply_blend(pooled, part$x))
    a <- 2 * stats::pnorm(pits$z) - 1
    b <- if (is.null(pits$upper)) a else 2 * stats::pnorm(pits$upper) - 1
    sums <- sums + group_sums(row_weights(part) * cbind(1, a + b, a^2 + a * b + b^2 - 1), part)
  }
  statistic <- (3 * sums[, 2L]^2 + 5 * sums[, 3L]^2) / (4 * sums[, 1L])
  stats::p.adjust(stats::pchisq(statistic, 2, lower.tail = FALSE), "BH") < 0.1
}
