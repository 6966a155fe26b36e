#' Methods for classifiers
#'
#' What [recalibrate()] fits when `x` holds a classifier's probabilities or scores. Below, \eqn{p}
#' is a prediction, \eqn{q} the recalibrated one, and \eqn{z} the logit of \eqn{p}, or the score
#' itself if `input = "score"`. Every method but `"none"` and `"auto"` has the flag `shrink`. By
#' default it keeps estimates finite and predictions strictly inside (0, 1); `shrink = FALSE` gives
#' the textbook estimate, and warns if the classes are separable so that there is none.
#'
#' @section Two classes:
#' * `"intercept"`: \eqn{\mathrm{logit}(q) = a + z}{logit(q) = a + z}, by maximum likelihood, so that
#'   the mean prediction equals the event rate. It mends a model whose risks are all too high or all
#'   too low, and needs the fewest rows. The coefficient `intercept` is calibration-in-the-large.
#' * `"platt"`: \eqn{\mathrm{logit}(q) = a + b z}{logit(q) = a + b z}, by maximum likelihood, with
#'   the coefficients `intercept` and `slope`. Shrinking replaces the outcomes 0 and 1 by Platt's
#'   targets \eqn{1 / (N_0 + 2)} and \eqn{(N_1 + 1) / (N_1 + 2)}, where \eqn{N_0} and \eqn{N_1}
#'   count the classes. The next three methods shrink in the same way.
#' * `"temperature"`: \eqn{\mathrm{logit}(q) = z / T}{logit(q) = z / T}. The coefficient
#'   `temperature` is `Inf` if no positive value does better than \eqn{q = 1/2}.
#' * `"beta"`: \eqn{\mathrm{logit}(q) = c + a \log p - b \log(1 - p)}{logit(q) = c + a log(p) - b
#'   log(1 - p)} with \eqn{a, b \ge 0}. The coefficients are `intercept`, `slope_low` (\eqn{a}) and
#'   `slope_high` (\eqn{b}). Scores are read as logits.
#' * `"spline"`: the logit of \eqn{q} is a rising quadratic spline, on 5 to 20 knots, in a
#'   transform of \eqn{z} that draws in outliers. A penalty on changes in its log slope is chosen by
#'   marginal likelihood, with or without `shrink`. More than 1,000 distinct predictions are first
#'   pooled in 1,000 bins.
#' * `"isotonic"`: isotonic regression, as in [pav()]. With `shrink = FALSE` its steps are joined by
#'   straight lines, and may be 0 or 1. By default half an event joins the first step and half a
#'   non-event the last, and the line runs through the steps' centres, so it rises strictly. Both
#'   are flat beyond the data.
#' * `"none"`: probabilities come back as they are, and scores through [plogis()].
#'
#' No map falls, and by default ties within the fitted range come only from rounding or a constant
#' fit, so AUC is kept. If the predictions run the wrong way there is a warning; Platt's slope is
#' then negative, and the other maps flatten.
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
#'   effect of class b's feature on class a. `"matrix"` takes at most 100 classes.
#' * `"platt"`, `"beta"`, `"spline"` and `"isotonic"`: the binary method on each column, for its
#'   class against the rest; the results are divided by their sum.
#'
#' A class that never occurs keeps a positive probability. There may be up to 50,000 classes. Each
#' row of probabilities is divided by its sum, which must be as near 1 as rounding to two digits
#' allows.
#'
#' @section Probabilities of 0 and 1:
#' These have no logit, so they move half way to the nearest other value in `x`, but by at most
#' \eqn{1 / (2n)}, or by at most 1e-15 if `x` had none. With `shrink = TRUE`, logits beyond 36.7 in
#' size (probabilities under 1e-16) grow only logarithmically. Both rules keep the order.
#'
#' @section The automatic choice:
#' `"auto"` averages the probabilities of several candidates, with the weights that minimise the
#' cross-validated log loss. Its option `folds` is a count (5 by default; the folds are stratified,
#' and repeated for two classes under 500 rows) or each row's fold. Each candidate starts with a
#' small weight and `"none"` with a larger one, which fades once it falls about 5 nats behind the
#' best. So calibrated input is mostly left alone. `summary()` shows the weights. The candidates and
#' this rule may improve between releases.
#'
#' For two classes the candidates are the methods above and `platt_linear`, which is Platt's method
#' on \eqn{p} in place of \eqn{z}; they see the predictions pooled in 1,000 bins. For more classes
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
