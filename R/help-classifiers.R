#' Methods for classifiers
#'
#' What [recalibrate()] fits when `x` holds a classifier's probabilities or scores. Below, \eqn{p}
#' is a prediction, \eqn{q} the recalibrated one, and \eqn{z} the logit of \eqn{p}, or the score
#' itself if `input = "score"`. Every method but `"none"` and `"auto"` has the flag `shrink`. By
#' default it keeps estimates finite and predictions strictly inside (0, 1); `shrink = FALSE` gives
#' the textbook estimate, and warns if the classes are separable so that there is none.
#'
#' @section Two classes:
#' * `"intercept"`: \eqn{\mathrm{logit}(q) = a + z}{logit(q) = a + z}, by maximum likelihood, so
#'   that the mean prediction equals the event rate. It mends a model whose risks are all too high
#'   or all too low, and needs the fewest rows. The coefficient `intercept` is known as
#'   calibration-in-the-large (Steyerberg et al. 2004). It is finite without shrinking.
#' * `"platt"`: \eqn{\mathrm{logit}(q) = a + b z}{logit(q) = a + b z}, by maximum likelihood, with
#'   the coefficients `intercept` and `slope`. Shrinking replaces the outcomes 0 and 1 by Platt's
#'   (1999) targets \eqn{1 / (N_0 + 2)} and \eqn{(N_1 + 1) / (N_1 + 2)}, where \eqn{N_0} and
#'   \eqn{N_1} count the classes, so only `shrink = FALSE` equals [glm()]. The next three methods
#'   shrink in the same way.
#' * `"temperature"`: \eqn{\mathrm{logit}(q) = z / T}{logit(q) = z / T} (Guo et al. 2017). The
#'   coefficient `temperature` is `Inf` if no positive value does better than \eqn{q = 1/2}.
#' * `"beta"`: \eqn{\mathrm{logit}(q) = c + a \log p - b \log(1 - p)}{logit(q) = c + a log(p) - b
#'   log(1 - p)} with \eqn{a, b \ge 0} (Kull et al. 2017). The coefficients are `intercept`,
#'   `slope_low` (\eqn{a}) and `slope_high` (\eqn{b}). Scores are read as logits.
#' * `"spline"`: the logit of \eqn{q} is a rising quadratic spline, on 5 to 20 knots, in a
#'   transform of \eqn{z} that draws in outliers. A penalty on changes in its log slope is chosen by
#'   marginal likelihood, with or without `shrink`. More than 1,000 distinct predictions are first
#'   pooled in 1,000 bins.
#' * `"isotonic"`: isotonic regression, as in [pav()]. With `shrink = FALSE` its steps are joined by
#'   straight lines, and may be 0 or 1. By default half an event joins the first step and half a
#'   non-event the last, and the line runs through the steps' centres, so it rises strictly. Both
#'   are flat beyond the data. See Zadrozny and Elkan (2002), and Oron and Flournoy (2017).
#' * `"none"`: probabilities come back as they are, and scores through [plogis()].
#'
#' No map falls, and by default ties within the fitted range come only from rounding or a constant
#' fit, so AUC is kept. If the predictions run the wrong way there is a warning; Platt's slope is
#' then negative, the intercept's stays 1, and the other maps flatten.
#'
#' The first four print as an equation, and have [confint() and vcov()][vcov.recalibration].
#'
#' Two columns are a binary classifier: every function works on the event's column (for scores, on
#' its lead over the other), and `predict()` returns both. The methods `"vector"` and `"matrix"`
#' take them as they take more.
#'
#' @section Another event rate:
#' For two classes, every method but `"none"` has the option `prevalence`, a number between 0 and 1:
#' the event's rate in the population where the predictions will be used. The events and the
#' non-events each get one sampling weight, such that events make up that share of the rows, and the
#' method is fitted to those. This assumes that within each class the rows are like the
#' population's.
#'
#' * If the rows are a case-control sample, or come from a time or place with another event rate,
#'   give `prevalence`. Without it the predictions are for the sample's rate.
#' * If the model was trained on rebalanced rows, and the rows here were rebalanced too, give it
#'   likewise. If the rows here are as in the population, it is not needed: `"intercept"` or
#'   `"auto"` learns the correction. Giving a known rate then makes the level more precise.
#'
#' It is never the rate in the training rows. With `by` it is the rate over all groups together. The
#' fit's in-sample errors and plots are for the reweighted rows, and its standard errors take the
#' rate as known. Frequency weights count as rows, up to a million in all. To move a finished fit to
#' new shares, of any number of classes, give `prevalence` to [predict()][predict.recalibration].
#'
#' @section More classes:
#' * `"temperature"`: the softmax of the logits (the scores, or the log probabilities) over \eqn{T}.
#'   Shrinking gives the best wrong class \eqn{1 / (n + 2)} of each row's outcome.
#' * `"vector"` and `"matrix"`: after that temperature, the softmax of \eqn{a + f S}, where \eqn{f}
#'   is the log probabilities over \eqn{T} (for scores, the log softmax of the scores over \eqn{T},
#'   at least -50). \eqn{S} is diagonal for `"vector"` and full for `"matrix"`. Ridge penalties pull
#'   the fit towards the temperature alone. For \eqn{K} classes their precisions are 1 on the
#'   intercepts and on a common slope, 10 on each class's own slope, and \eqn{10 K} on the others,
#'   all times the option `penalty` (a number, 1 by default). The coefficient `slope:a:b` is the
#'   effect of class b's feature on class a. `"matrix"` takes at most 100 classes. See Guo
#'   et al. (2017), and Kull et al. (2019).
#' * `"platt"`, `"beta"`, `"spline"` and `"isotonic"`: the binary method on each column, for its
#'   class against the rest; the results are divided by their sum.
#'
#' A class that never occurs keeps a positive probability. There may be up to 50,000 classes. Each
#' row of probabilities is divided by its sum, which must be as near 1 as rounding to two digits
#' allows. An array with one layer, as from glmnet, and a named vector for one row are read too.
#'
#' @section Extreme and tied predictions:
#' Probabilities of 0 and 1 have no logit, so they move half way to the nearest other value in `x`,
#' but by at most \eqn{1 / (2n)}, or by at most 1e-15 if `x` had none. With `shrink = TRUE`, logits
#' beyond 36.7 in size (probabilities under 1e-16) grow only logarithmically. Both rules keep the
#' order.
#'
#' A score is *far* if it lies over ten times as far from the median as all but 1% (at least two) of
#' the rows. With `shrink = TRUE`, far scores that are right are fitted as if they lay at that
#' limit. Wrong ones stay, with a warning from the methods that they can sway. With more classes the
#' same limit applies to the true class's lead or lag, before a temperature is fitted.
#'
#' Predictions that differ only by rounding, as `0.7 + 0.1` and `0.8` do, count as tied in fits and
#' diagnostics. Small ones such as 1e-20 and 2e-20 stay distinct.
#'
#' @section The automatic choice:
#' `"auto"` averages the probabilities of several candidates, with the weights that minimise the
#' cross-validated log loss. Its option `folds` is a count (5 by default; the folds are stratified,
#' and repeated for two classes under 500 rows) or each row's fold. Each candidate starts with a
#' small weight, and the cautious ones with a larger one, which fades once it falls about 5 nats
#' behind the best. A blend is dropped if it gains under 1 nat in all and under 0.002 a row.
#' `summary()` shows the weights. The candidates and this rule may improve between releases.
#'
#' The folds keep clusters, blocks of dates and rows with sampling weights whole. Rows that err
#' together count for less, so `"auto"` then needs more of them to depart from `"none"`. Under
#' sampling weights or `prevalence`, the scores in `summary()` only rank the candidates: for the
#' population's log loss, use [calibration_report()] with the weights.
#'
#' For two classes the candidates are the methods above; `platt_linear`, which is Platt's method
#' on \eqn{p} in place of \eqn{z}; and `platt_ridge`, whose intercept and log slope are shrunk
#' towards no change. They see the predictions pooled in 1,000 bins. For more classes
#' they are `"none"`, `"temperature"` and `"vector"`; up to 100 classes, also `"spline"`, `"beta"`
#' and `"isotonic"` after the temperature; and up to 40, `"matrix"` with its usual penalty and with
#' a twentieth of it (`matrix_light`). These are compared on at most a million cells of `x`, or
#' 2,000 rows if that is more, and then fitted to all rows.
#'
#' With `by`, `"auto"` first fits all rows. Each group then adjusts that fit's logits by an
#' intercept and a slope, which are shrunk towards no change as far as the groups are alike. So any
#' group is safe, even one with a single row or class. A group with at least 200 rows and 1% of all
#' rows also blends its adjusted fit (`pooled`) with fits of its own.
#'
#' @references
#' Guo, C., Pleiss, G., Sun, Y. and Weinberger, K. Q. (2017). On calibration of modern neural
#' networks. *Proceedings of Machine Learning Research*, 70, 1321-1330.
#'
#' Kull, M., Silva Filho, T. and Flach, P. (2017). Beta calibration: a well-founded and easily
#' implemented improvement on logistic calibration for binary classifiers. *Proceedings of Machine
#' Learning Research*, 54, 623-631.
#'
#' Kull, M., Perello-Nieto, M., Kangsepp, M., Silva Filho, T., Song, H. and Flach, P. (2019). Beyond
#' temperature scaling: obtaining well-calibrated multiclass probabilities with Dirichlet
#' calibration. *Advances in Neural Information Processing Systems*, 32.
#'
#' Oron, A. P. and Flournoy, N. (2017). Centered isotonic regression: point and interval estimation
#' for dose-response studies. *Statistics in Biopharmaceutical Research*, 9, 258-267.
#'
#' Platt, J. C. (1999). Probabilistic outputs for support vector machines and comparisons to
#' regularized likelihood methods. In *Advances in Large Margin Classifiers*, 61-74. MIT Press.
#'
#' Steyerberg, E. W., Borsboom, G. J. J. M., van Houwelingen, H. C., Eijkemans, M. J. C. and
#' Habbema, J. D. F. (2004). Validation and updating of predictive logistic regression models: a
#' study on sample size and shrinkage. *Statistics in Medicine*, 23, 2567-2586.
#'
#' Zadrozny, B. and Elkan, C. (2002). Transforming classifier scores into accurate multiclass
#' probability estimates. *Proceedings of the 8th ACM SIGKDD Conference*, 694-699.
#' @examples
#' set.seed(1)
#' logit <- rnorm(1000, sd = 1.5)
#' y <- runif(1000) < plogis(logit)
#' too_sure <- plogis(2 * logit)
#' coef(recalibrate(too_sure, y, "platt"))
#' summary(recalibrate(too_sure, y))
#'
#' # A column for each class
#' scores <- -outer(iris$Petal.Length, tapply(iris$Petal.Length, iris$Species, mean), "-")^2
#' fit <- recalibrate(scores, iris$Species, "temperature", input = "score")
#' predict(fit, scores[c(1, 51, 101), ])
#' @name classifier-methods
NULL
