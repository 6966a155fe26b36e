#' Pooling several forecasts
#'
#' Several models' forecasts, averaged, usually beat the best of them, and gain more than any
#' repair. Give [recalibrate()] or [recalibrate_online()] a named list, or a formula with several
#' terms. They learn the members' weights, and then repair the pool only if that earns its place.
#' For weights of your own, use [predictive_pool()].
#'
#' A member may be missing in some rows, which the others then share. The members' order changes
#' nothing, and `predict()` matches them by name. Weights are learnt from few dates too.
#'
#' @section Seeing the weights:
#' A fit prints them, `tidy()` has them for each group, and `plot(fit, "weights")` draws them. An
#' online result has each row's: for numbers in `weights()` and `coef()`, and for probabilities in
#' its attribute `weights`, beside the unrepaired pool in `pooled`.
#'
#' @section Forecasts of a number:
#' The pool is linear: it averages the members' probabilities. A member with 12% more pinball loss
#' than another gets half its weight. Losses are taken in logarithms and relative to the other
#' members in the same row, so that large places do not decide alone. That favours
#' sharp members a little, which offsets the width that averaging adds. Each date or cluster counts
#' once. Online, a date's say halves in 26 dates, and a newcomer starts as average.
#'
#' Weights cannot stop a sudden slip, as of units. So among three or more members, one whose median
#' lies over two 98% intervals from the typical median has no weight in that row. Point forecasts
#' are averaged as points.
#'
#' @section Classes, and risks at a horizon:
#' The pool is a logistic regression on the members' log probabilities, with weights that are not
#' negative and are shrunk towards equal ones. They may sum to more than 1, since members that know
#' different things should add up to more than any one of them (Satopaa et al. 2014).
#'
#' @references Satopaa, V. A. et al. (2014). Combining multiple probability predictions using a
#'   simple logit model. *International Journal of Forecasting*, 30, 344-356.
#' @examples
#' set.seed(1)
#' rows <- data.frame(a = rnorm(600), b = rnorm(600))
#' rows$y <- runif(600) < plogis(rows$a + rows$b)
#' fit <- recalibrate(y ~ plogis(a) + plogis(b), rows[1:300, ])
#' fit
#' new <- transform(rows[301:600, ], one = plogis(a))
#' new$pool <- predict(fit, new)
#' calibration_report(y ~ one + pool, new)
#' @name pooling
NULL
