# Saves a fit and a forecast of every kind in the current format, with what each predicts.
# Usage: Rscript tools/save-fixtures.R
library(recalibrate)
source("tests/testthat/helper-distributions.R")
source("tests/testthat/helper-fixtures.R")
source("tests/testthat/helper-survival.R")

set.seed(1)
internal <- asNamespace("recalibrate")
path <- sprintf("tests/testthat/fixtures/format-%d.rds", internal$storage_format)
if (file.exists(path)) stop(path, " exists. A released format's fixtures never change.")

saved_fit <- function(x, y, ..., by = NULL, covariates = NULL) {
  fit <- suppressWarnings(recalibrate(x, y, ..., by = by, covariates = covariates))
  pooled <- internal$is_forecast_list(x)
  rows <- round(seq(1, NROW(if (pooled) x[[1L]] else x), length.out = 4L))
  case <- list(
    fit = fit, newdata = if (pooled) lapply(x, `[`, rows) else internal$slice(x, rows),
    by = by[rows],
    covariates = covariates[rows, , drop = FALSE], coefficients = coef(fit)
  )
  case$predicted <- predict(fit, case$newdata, by = case$by, covariates = case$covariates)
  c(case, list(numbers = fixture_numbers(case$predicted)))
}

each_method <- function(task, x, y, ...) {
  methods <- internal$kind_methods(task)
  lapply(stats::setNames(nm = names(methods)), function(name) {
    needed <- "covariates" %in% methods[[name]]$needs
    saved_fit(x, y, name, ..., covariates = if (needed) people[seq_len(NROW(x)), ])
  })
}

forms <- example_forms(60L)
n <- 900L
group <- rep(c("a", "b", "small"), c(600L, 295L, 5L))
centre <- runif(n, 1, 8)
shifted <- (group == "a") - (group == "b")
score <- rnorm(n, sd = 2)
event <- runif(n) < plogis(score / 2 + shifted)
logits <- matrix(rnorm(3L * n, sd = 2), n, dimnames = list(NULL, c("x", "y", "z")))
classes <- exp(logits) / rowSums(exp(logits))
label <- colnames(logits)[max.col(logits / 2 + cbind(shifted, 0, 0) - log(rexp(3L * n)))]
normal <- predictive("norm", mean = centre)
few <- 1:80
people <- data.frame(age = runif(n, 18, 94), site = sample(c("North", "South"), n, TRUE))
times <- censored_rows(300L, shift = 0.5, slope = 0.5)
risk <- ppredictive(0.8, times$forecast)
cohort <- censored_rows(60L)
cox <- survival::coxph(y ~ x, data.frame(x = cohort$x, y = cohort$y))
cox_curves <- as_predictive(cox, data.frame(x = times$x))

fits <- c(
  distribution = each_method("distribution", forms$normal$x, forms$normal$y),
  binary = each_method("binary", plogis(score[few]), event[few]),
  score = each_method(
    "binary", score[few], ifelse(event[few], "yes", "no"), event = "yes", input = "score"
  ),
  multiclass = each_method("multiclass", classes[few, ], label[few]),
  survival = each_method("survival", times$forecast, times$y),
  horizon = each_method("horizon", risk, times$y, horizon = 0.8),
  auto = lapply(forms, function(case) saved_fit(case$x, case$y)),
  list(
    plain_isotonic = saved_fit(plogis(score[few]), event[few], "isotonic", shrink = FALSE),
    logits = saved_fit(logits, label, input = "score"),
    pits = saved_fit(pit_values(forms$poisson$x, forms$poisson$y), NULL, "isotonic"),
    emos_log = saved_fit(
      predictive("point", location = 3^centre, lower = 0), rlnorm(n, centre), "emos"
    ),
    emos_floor = saved_fit(normal, pmax(rnorm(n, centre - 4), 0), "emos"),
    blend_with_emos = saved_fit(normal, 2 * centre + rexp(n)),
    blend_with_idr = saved_fit(
      predictive("point", location = centre), rnorm(n, centre + sin(2 * centre), 0.5)
    ),
    blend_of_counts = saved_fit(
      predictive("pois", lambda = centre), rpois(n, centre^1.2), candidates = "emos"
    ),
    affine_by = saved_fit(normal, rnorm(n, centre + shifted), "affine", by = group),
    distribution_by = saved_fit(normal, rnorm(n, centre + shifted), by = group),
    binary_by = saved_fit(plogis(score), event, by = group),
    multiclass_by = saved_fit(classes, label, by = group),
    two_columns = saved_fit(
      cbind(no = plogis(-score), yes = plogis(score)), ifelse(event, "yes", "no"), event = "yes"
    ),
    prevalence = saved_fit(plogis(score), event, "intercept", prevalence = 0.1),
    conformal_points = saved_fit(
      predictive("point", location = centre[few]), rnorm(80L, centre[few]), "conformal"
    ),
    distribution_local = saved_fit(normal, rnorm(n, centre, people$age / 50), covariates = people),
    binary_local = saved_fit(
      plogis(score), runif(n) < plogis(score + (people$age - 56) / 15), covariates = people
    ),
    cox_curves = saved_fit(cox_curves, times$y, "cox"),
    left_alone = saved_fit(plogis(score[few]), event[few], cluster = rep(1:4, 20L)),
    plain_spread = saved_fit(predictive("point", location = centre[1:9]), rnorm(9L, centre[1:9])),
    floor = saved_fit(predictive("point", location = centre), centre * rlnorm(n, 0, 0.8)),
    shaped_errors = saved_fit(predictive("point", location = centre), centre + rexp(n) - 3),
    small_groups = saved_fit(
      rep(normal, 2L), rnorm(2L * n, centre + rep(rnorm(60L), each = 30L)),
      by = rep(1:60, each = 30L)
    ),
    imputed = saved_fit(
      plogis(score[1:160]), rep(event[few], 2L), "beta", imputation = rep(1:2, each = 80L)
    ),
    number_pool = saved_fit(
      list(a = normal, b = predictive("gamma", shape = centre)), rnorm(n, centre)
    ),
    class_pool = saved_fit(list(a = plogis(score), b = plogis(shifted)), event),
    survival_by = saved_fit(times$forecast, times$y, by = rep(c("a", "b"), 150L))
  )
)

online <- function(case, ...) {
  day <- seq_along(case$y)
  utils::tail(recalibrate_online(case$x, case$y, day - 1, day, ...), 2L)
}

forecasts <- c(
  do.call(c, unname(lapply(forms, function(case) case$x[1:2]))), NA,
  predictive("lnorm"), predictive("weibull", shape = 2, scale = 4), predictive("exp", rate = 0.3),
  predictive("beta", shape1 = 2, shape2 = 3), predictive("nbinom", size = 2, prob = 0.3),
  predictive("binom", size = 9, prob = 0.4), predictive("point", location = 4),
  predictive("norm", mean = 4, discrete = TRUE), exp(forms$normal$x[1L] / 4),
  10 - forms$poisson$x[1L],
  predictive_draws(rnorm(30L, 4), weights = runif(30L)),
  predictive_draws(rbind(c(1, NA, 4, 6), 3:6), na.rm = TRUE),
  predictive_survival(c(0.9, 0.4, 0.02), c(1, 3, 8)), cox_curves[1:2], 9 * cox_curves[1L],
  online(forms$normal), online(forms$poisson), online(forms$rain),
  online(forms$quantiles, track = TRUE), online(list(x = normal, y = rnorm(n, centre, 1.3))),
  predictive_pool(list(normal[1L], forms$poisson$x[1L])),
  predictive_pool(list(normal[1L], forms$quantiles$x[1L]), c(1, 2), "quantile")
)

dir.create(dirname(path), showWarnings = FALSE)
saveRDS(
  list(fits = fits, forecasts = forecasts, numbers = fixture_numbers(forecasts)), path,
  compress = "xz"
)
