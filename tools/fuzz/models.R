# Recipes for the ways in from other packages' models, and the ways out to their generics.

# Fitted once, before any episode.
fit_partners <- function() {
  set.seed(1)
  rows <- data.frame(x = stats::runif(60L), site = gl(3L, 20L))
  rows$y <- stats::rnbinom(60L, size = 3, mu = exp(2 + rows$x)) + 1
  draws <- matrix(stats::rnorm(60L), 20L, dimnames = list(NULL, paste0("y[", 1:3, "]")))
  series <- stats::arima(datasets::lh, c(1L, 0L, 0L))
  lapply(c("generics", "ggplot2", "pillar", "vctrs", "distributional", "knitr"), loadNamespace)
  list(
    regressions = list(
      lm = stats::lm(y ~ x + site, rows), lm = stats::lm(y ~ x + I(2 * x), rows),
      glm = stats::glm(y ~ x, stats::poisson, rows), glm = stats::glm(y ~ x, stats::Gamma, rows),
      glm = stats::glm(y ~ x, stats::gaussian, rows), glm = MASS::glm.nb(y ~ x, rows),
      gam = mgcv::gam(y ~ s(x, k = 4L), data = rows),
      gam = mgcv::gam(list(y ~ x, ~x), mgcv::gaulss(), rows),
      merMod = lme4::lmer(y ~ x + (1 | site), rows),
      merMod = lme4::glmer(y ~ x + (1 | site), rows, stats::poisson),
      glmmTMB = glmmTMB::glmmTMB(y ~ x + (1 | site), rows, glmmTMB::nbinom2),
      nls = stats::nls(y ~ exp(a + b * x), rows, list(a = 2, b = 1)),
      coxph = survival::coxph(survival::Surv(y, x > 0.2) ~ x + site, rows),
      survfit = survival::survfit(survival::Surv(y, x > 0.2) ~ site, rows),
      survreg = survival::survreg(survival::Surv(y, x > 0.2) ~ x, rows),
      ranger = ranger::ranger(y ~ x, rows, num.trees = 5L, quantreg = TRUE, num.threads = 1L),
      rqs = quantreg::rq(y ~ x, c(0.21, 0.52, 0.83), rows), rq = quantreg::rq(y ~ x, 0.52, rows)
    ),
    forecasts = list(
      list = stats::predict(series, n.ahead = 3L), forecast = forecast::forecast(series, 3L),
      draws = posterior::as_draws_matrix(draws), rvar = posterior::rvar(draws),
      default = series, predictive = predictive("norm"),
      default = structure(list(), class = "unknown")
    )
  )
}

distributional_vector <- function(n) {
  pick(
    distributional::dist_normal(reals(n), scales(n)), distributional::dist_poisson(counts(n)),
    distributional::dist_gamma(shapes(n), scales(n)), distributional::dist_uniform(0, scales(n)),
    distributional::dist_sample(list(reals(5L), with_missing(reals(3L)))),
    c(distributional::dist_degenerate(reals(n)), distributional::dist_missing())
  )
}

model_episode <- function() {
  for (i in 1:3) {
    n <- pick(0L, 1L, 4L)
    newdata <- data.frame(x = with_missing(reals(n)), site = pick_from(c("1", "2", NA), n))
    model <- pick_from(state$partners$regressions)
    options <- some(weights = scales(n), lower = 0, .p = 0.15)
    convert(model, c(list(newdata), options))
  }
  convert(pick_from(state$partners$forecasts))
  convert(list(distribution = distributional_vector(pick(1L, 3L))))
  attempt("as_predictive", list(junk()), valid_forecasts)
}

# `model` is a list of one, named for its method.
convert <- function(model, args = list()) {
  each_row <- function(answer, args) {
    valid_forecasts(answer)
    if (length(args) < 2L) return()
    # A single row is recycled to the length of its bounds.
    bounds <- if (NROW(args[[2L]]) == 1L) lengths(args[names(args) %in% c("lower", "upper")])
    stopifnot(length(answer) %in% c(NROW(args[[2L]]), bounds))
  }
  attempt("as_predictive", c(unname(model), args), each_row, names(model), 0.6)
}

valid_table <- function(answer, args) {
  stopifnot(is.data.frame(answer), lengths(answer) == nrow(answer))
}

valid_pieces <- function(answer, args) {
  ends <- c(answer$y_min, answer$y_max)
  stopifnot(answer$x_min < answer$x_max, !anyNA(ends), in_unit(ends))
}

valid_ggplot <- function(answer, args) {
  stopifnot(inherits(answer, "ggplot"), nrow(answer$data) > 0L)
}

export_fit <- function(fit, newdata, groups) {
  if (chance(0.05)) build("recalibration_table", list(fit, tolerance = 0.02), valid_pieces)
  if (chance(0.02)) attempt("ggplot2::autoplot", list(fit), valid_ggplot, "recalibration")
  if (chance(0.7)) return()
  attempt("generics::tidy", list(fit), valid_table, "recalibration")
  attempt("generics::glance", list(fit), valid_table, "recalibration")
  attempt("generics::augment", c(list(fit, newdata), groups), valid_table, "recalibration")
}

export_diagnosis <- function(table) {
  class <- class(table)[[1L]]
  attempt("generics::tidy", list(table), valid_table, class)
  attempt("generics::glance", list(table), valid_table, class)
  if (inherits(table, "calibration_curve") && chance(0.1)) {
    attempt("ggplot2::autoplot", list(table), valid_ggplot, class)
  }
}

export_forecasts <- function(x) {
  x <- x[seq_len(min(length(x), 3L))]
  same_length <- function(answer, args) stopifnot(length(answer) == length(args[[1L]]))
  attempt("generics::tidy", list(x, probs = chances(2L)), valid_table, "predictive")
  twins <- attempt("as_distributional", list(x), same_length)
  if (!length(twins)) return()
  convert(list(distribution = twins))
  element <- unclass(twins)[[1L]]
  if (!inherits(element, "dist_predictive")) return()
  # distributional's own methods call these, and check their arguments first.
  ask <- function(fn, ...) {
    one_value <- function(answer, args) stopifnot(length(answer) == 1L)
    attempt(fn, list(element, ...), one_value, "dist_predictive", 0)
  }
  ask("format")
  ask("dim")
  ask("mean")
  ask("density", reals(1L))
  ask("quantile", chances(1L))
  ask("distributional::cdf", reals(1L))
  ask("distributional::generate", 1L)
  ask("distributional::covariance")
}

# The methods that vctrs, pillar and ggplot2 call on a column.
use_as_column <- function(x, valid) {
  class <- class(x)[[1L]]
  use <- function(fn, x, spoiling = 0.4) attempt(fn, list(x), class = class, spoiling = spoiling)
  for (fn in c("vec_proxy_equal", "vec_proxy_compare")) use(paste0("vctrs::", fn), x)
  use("vctrs::vec_ptype_abbr", x, spoiling = 0)
  use("pillar::pillar_shaft", x)
  if (class == "predictive") use("vctrs::vec_proxy_order", x) else use("ggplot2::scale_type", x)
  proxy <- use("vctrs::vec_proxy", x)
  if (!is.null(proxy)) attempt("vctrs::vec_restore", list(proxy, x), valid, class, 0)
  pairs <- list(list(x, x))
  if (class == "pit_values") pairs <- c(pairs, list(list(x, chances(2L)), list(chances(2L), x)))
  for (pair in pairs) {
    classes <- ifelse(vapply(pair, is.object, NA), class, "double")
    attempt("vctrs::vec_ptype2", pair, class = classes, spoiling = 0)
    attempt("vctrs::vec_cast", rev(pair), class = classes, spoiling = 0)
  }
}
