# Saves a fit and a forecast of every kind in the current format, with what each predicts.
# Usage: Rscript tools/save-fixtures.R
library(recalibrate)
source("tests/testthat/helper-distributions.R")
source("tests/testthat/helper-fixtures.R")

set.seed(1)
internal <- asNamespace("recalibrate")
path <- sprintf("tests/testthat/fixtures/format-%d.rds", internal$storage_format)
if (file.exists(path)) stop(path, " exists. A released format's fixtures never change.")

saved_fit <- function(x, y, ..., by = NULL) {
  fit <- suppressWarnings(recalibrate(x, y, ..., by = by))
  rows <- round(seq(1, NROW(x), length.out = 4L))
  newdata <- if (is.matrix(x)) x[rows, ] else x[rows]
  predicted <- predict(fit, newdata, by = by[rows])
  list(
    fit = fit, newdata = newdata, by = by[rows], coefficients = coef(fit), predicted = predicted,
    numbers = get("fixture_numbers")(predicted)
  )
}

each_method <- function(task, x, y, ...) {
  methods <- names(internal$method_table(task))
  stats::setNames(lapply(methods, function(method) saved_fit(x, y, method, ...)), methods)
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

fits <- c(
  distribution = each_method("distribution", forms$normal$x, forms$normal$y),
  binary = each_method("binary", plogis(score[few]), event[few]),
  score = each_method(
    "binary", score[few], ifelse(event[few], "yes", "no"), event = "yes", input = "score"
  ),
  multiclass = each_method("multiclass", classes[few, ], label[few]),
  auto = lapply(forms, function(case) saved_fit(case$x, case$y)),
  list(
    plain_isotonic = saved_fit(plogis(score[few]), event[few], "isotonic", shrink = FALSE),
    logits = saved_fit(logits, label, input = "score"),
    pits = saved_fit(pit_values(forms$poisson$x, forms$poisson$y), NULL, "isotonic"),
    emos_log = saved_fit(
      predictive("point", location = 3^centre, lower = 0), rlnorm(n, centre), "emos"
    ),
    emos_floor = saved_fit(normal, pmax(rnorm(n, centre - 4), 0), "emos"),
    blend_then_spline = saved_fit(normal, 2 * centre + rexp(n)),
    blend_with_idr = saved_fit(
      predictive("point", location = centre), rnorm(n, centre + sin(2 * centre), 0.5)
    ),
    blend_of_counts = saved_fit(
      predictive("pois", lambda = centre), rpois(n, centre^1.2), candidates = "emos"
    ),
    affine_by = saved_fit(normal, rnorm(n, centre + shifted), "affine", by = group),
    distribution_by = saved_fit(normal, rnorm(n, centre + shifted), by = group),
    binary_by = saved_fit(plogis(score), event, by = group),
    multiclass_by = saved_fit(classes, label, by = group)
  )
)

forecasts <- c(
  do.call(c, unname(lapply(forms, function(case) case$x[1:2]))), NA,
  predictive("lnorm"), predictive("weibull", shape = 2, scale = 4), predictive("exp", rate = 0.3),
  predictive("beta", shape1 = 2, shape2 = 3), predictive("nbinom", size = 2, prob = 0.3),
  predictive("binom", size = 9, prob = 0.4), predictive("point", location = 4)
)

dir.create(dirname(path), showWarnings = FALSE)
saveRDS(
  list(fits = fits, forecasts = forecasts, numbers = fixture_numbers(forecasts)), path,
  compress = "xz"
)
