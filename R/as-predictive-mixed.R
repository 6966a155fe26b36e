#' Forecasts from mixed models
#'
#' [as_predictive()] of a model from lme4 or glmmTMB. A row of a group that the model has seen gets
#' that group's effect, and the doubt about it. A row of a new group gets the variance between
#' groups, which with random slopes depends on the row. Each grouping is judged apart, so a row may
#' be a new pupil in a known school. To forecast for any new group, give it an unused label: a
#' missing label gives a missing forecast.
#'
#' | Model | Known groups | New groups |
#' |---|---|---|
#' | `lmer()`; gaussian `glmmTMB()` | normal | a wider t |
#' | Poisson `glmer()` or `glmmTMB()`, `glmer.nb()`, `nbinom1`, `nbinom2` | counts | a mixture |
#' | Gamma `glmmTMB()` | gamma | a mixture |
#'
#' Gaussian models need the identity link, and the others the log link. glmmTMB's `dispformula` is
#' followed, and for counts its `ziformula`, whose random effects are averaged over in new groups.
#' Other families, hurdle models, random effects in the dispersion and lme4's Gamma models are
#' errors.
#'
#' For known groups the mean is that of `predict(type = "response")`, with an `offset =` argument
#' included though lme4's `predict()` leaves it out. For new groups under the log link the mean is
#' above `predict()`'s, which is for a group with no effect.
#'
#' @section How it is computed:
#' The doubt about known groups is the variance of their effects given the training rows, jointly
#' over all groupings. For gaussian models it includes the error in the fixed effects. For the
#' others it widens the negative binomial or gamma, so a Poisson model gives a negative binomial. A
#' new group's normal effect is integrated out over 41 points. Probabilities are right to 0.001
#' where its standard deviation is up to 1, and to 0.01 where it is 2.
#'
#' A few groups say little of their mean and variance. So a new group's forecast includes the error
#' in the fixed effects, and its effect has a t distribution, as in the prediction interval of a
#' meta-analysis (Higgins, Thompson and Spiegelhalter 2009). The degrees of freedom are the number
#' of groups less the coefficients that only a comparison of groups can estimate, combined over the
#' groupings by Satterthwaite's formula. Variances fitted by maximum likelihood are scaled up to
#' those degrees of freedom. Under the log link that t is cut off at about five times its scale;
#' with few groups its tail still lifts the mean well above the median.
#'
#' @inheritParams as_predictive
#' @param x A model from `lme4::lmer()`, `glmer()`, `glmer.nb()` or `glmmTMB::glmmTMB()`.
#' @param weights A numeric vector of length 1 or n: the new rows' precision weights, for `lmer()`.
#'   They are needed if the model was weighted. glmmTMB's weights count cases, and
#'   leave a new row's spread alone.
#' @return A vector of class [predictive].
#' @examplesIf requireNamespace("lme4", quietly = TRUE)
#' model <- lme4::lmer(Reaction ~ Days + (Days | Subject), lme4::sleepstudy)
#' as_predictive(model, data.frame(Days = 9, Subject = c("308", "someone new")))
#' @name predictive_mixed
NULL

# The forecasts of a mixed model, which its adapter describes as a list:
#
#   family      "gaussian", "Gamma", "poisson", "nbinom" or "nbinom1"
#   frame       the training rows' model frame
#   offset      optional: the expression that was given as `offset =`
#   weights     the training rows' prior weights
#   reml        whether its variances allow for the fixed effects
#   mean        a linear predictor: see R/as-predictive-random.R
#   dispersion  likewise, of the log of the variance, shape, size or nbinom1's excess variance
#   zero        optional: likewise, of the logit of the chance of an extra zero
mixed_forecasts <- function(model, newdata, weights = 1) {
  if (!model$family %in% c("gaussian", "Gamma")) check_count_model(model$frame[[1L]])
  if (!nrow(newdata)) return(no_forecasts())
  terms <- attr(model$frame, "terms")
  check_predictors(newdata, terms, model[["offset"]])
  frame <- new_model_frame(terms, newdata, model[["offset"]])
  parts <- model[intersect(c("mean", "dispersion", "zero"), names(model))]
  old <- lapply(parts, fitted_predictor, model$frame)
  df <- vapply(parts$mean$random, between_group_df, 1, old$mean)
  if (!model$reml) {
    parts$mean$random <- Map(unbiased_term, parts$mean$random, df)
    old$mean <- fitted_predictor(parts$mean, model$frame)
  }
  new <- Map(new_predictor, parts, old, MoreArgs = list(frame = frame, training = model$frame))
  information <- model$weights * row_information(model$family, old) * (1 - zero_chance(old))
  doubt <- effect_variance(old$mean, new$mean, information, with_fixed = TRUE)
  if (model$family == "gaussian") {
    variance <- exp(new$dispersion$value) / weights + new$mean$between + doubt
    df <- satterthwaite_df(new$mean, df, doubt, variance)
    known <- which(df == Inf)
    x <- predictive("t", df = df, location = new$mean$value, scale = sqrt(variance))
    x[known] <- predictive("norm", mean = new$mean$value[known], sd = sqrt(variance[known]))
    return(x)
  }
  # For a new group the doubt is part of its effect, and elsewhere it widens the gamma.
  unseen <- new$mean$unseen
  new$mean$df <- satterthwaite_df(new$mean, df, doubt, new$mean$between + doubt)
  new$mean$between <- new$mean$between + unseen * doubt
  doubt <- effect_variance(old$mean, new$mean, information, with_fixed = FALSE)
  log_link_forecasts(model$family, new, (1 - unseen) * doubt)
}

# The degrees of freedom of each row's `variance`, in which the `doubt` about the fixed effects
# rises and falls with the variances between groups. `df` has one for each random term.
satterthwaite_df <- function(predictor, df, doubt, variance) {
  shares <- predictor$shares / predictor$between * (predictor$between + doubt) / variance
  combined <- 1 / drop(shares^2 %*% (1 / df))
  replace(combined, is.na(combined), Inf)
}

check_mixed_link <- function(family) {
  if (family$link != if (family$family == "gaussian") "identity" else "log") {
    abort_not_handled(paste(
      "a mixed model of the family", show_values(family$family), "with the link",
      show_values(family$link)
    ))
  }
}

# Counts are Poisson about a gamma, so every log-link family has a gamma: this is 1 / its shape.
gamma_variance <- function(family, log_mean, log_dispersion) {
  switch(family,
    poisson = 0 * log_mean,
    nbinom1 = exp(log_dispersion - log_mean),
    exp(-log_dispersion) + 0 * log_mean
  )
}

# What each row tells of its linear predictor: the weights of iteratively reweighted least squares.
row_information <- function(family, predictors) {
  log_mean <- predictors$mean$value
  if (family == "gaussian") return(exp(-predictors$dispersion$value))
  poisson <- if (family == "Gamma") 0 else exp(-log_mean)
  1 / (poisson + gamma_variance(family, log_mean, predictors$dispersion$value))
}

# Evenly spaced points of a t for each row, from -5 to 5 + `reach`, and their weights.
effect_nodes <- function(reach, df = Inf) {
  z <- (10 + reach) %o% seq(0, 1, length.out = 41L) - 5
  density <- stats::dt(z, df)
  list(z = z, weights = density / rowSums(density))
}

zero_chance <- function(predictors) {
  zero <- predictors[["zero"]]
  if (is.null(zero)) return(0)
  chance <- stats::plogis(zero$value)
  new <- which(zero$between > 0)
  if (!length(new)) return(chance)
  nodes <- effect_nodes(numeric(length(new)))
  logits <- zero$value[new] + sqrt(zero$between[new]) * nodes$z
  replace(chance, new, rowSums(nodes$weights * stats::plogis(logits)))
}

log_link_forecasts <- function(family, predictors, doubt) {
  each <- data.frame(
    log_mean = predictors$mean$value, between = predictors$mean$between, doubt = doubt,
    dispersion = predictors$dispersion$value, zero = zero_chance(predictors),
    df = predictors$mean[["df"]] %||% Inf
  )
  mean <- exp(each$log_mean + each$between / 2)
  limit <- if (family == "Gamma") max_value else 1e15
  rule <- paste("rows whose predicted mean is at most", limit)
  refuse_values(mean, mean > limit | is.infinite(each$between), "newdata", rule)
  complete <- which(stats::complete.cases(each))
  # A variance that was estimated as zero is rarely exactly so.
  rows <- unname(split(complete, each$between[complete] > 1e-8))
  pieces <- lapply(rows, function(at) {
    gamma_forecasts(family, mean_components(family, each[at, ]), each$zero[at])
  })
  combine_rows(c(list(no_forecasts()), pieces), rows, nrow(each))
}

# Each row's mean as a mixture of gammas: matrices of their `mean`, relative `variance` and weight.
mean_components <- function(family, rows) {
  components <- function(log_mean, extra, weights) {
    own <- gamma_variance(family, log_mean, rows$dispersion)
    list(mean = exp(log_mean), variance = expm1(log1p(own) + rows$doubt + extra), weights = weights)
  }
  if (rows$between[[1L]] <= 1e-8) return(components(cbind(rows$log_mean), 0, matrix(1, nrow(rows))))
  sd <- sqrt(rows$between)
  # Components narrower than a sixth of `sd` would leave gaps between them, as Poissons of large
  # counts do. So they take over that much of the variance from the nodes.
  narrowest <- gamma_variance(family, rows$log_mean + 3 * sd, rows$dispersion)
  taken <- pmax(rows$between / 36 - narrowest, 0)
  # The mean of a log-normal comes from about `sd` standard deviations up.
  nodes <- effect_nodes(sd, rows$df)
  components(rows$log_mean + taken / 2 + sqrt(rows$between - taken) * nodes$z, taken, nodes$weights)
}

gamma_forecasts <- function(family, components, zero) {
  mean <- components$mean
  shape <- clamp(1 / components$variance, 1e-8, 1e15)
  mixing <- components$weights
  if (any(zero > 0)) {
    mean <- cbind(0, mean)
    shape <- cbind(1, shape)
    mixing <- cbind(zero, (1 - zero) * mixing)
  }
  if (ncol(mixing) == 1L) mixing <- NULL
  if (family == "Gamma") {
    return(predictive("gamma", shape = shape, scale = mean / shape, mixing = mixing))
  }
  # The outermost nodes may pass the limit for counts.
  mean <- clamp(mean, 0, 1e15)
  if (all(components$variance == 0)) return(predictive("pois", lambda = mean, mixing = mixing))
  predictive("nbinom", size = shape, mu = mean, mixing = mixing)
}
