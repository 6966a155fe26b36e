# The change that "auto" makes to the integrated Brier score on held-out rows of survival's data.
# Each split fits the model, recalibrates and tests on different rows.

library(recalibrate)
library(survival)
source("bench/targets.R")

splits <- as.integer(Sys.getenv("SPLITS", "10"))

cohort <- function(rows, time, status, predictors) {
  stats::na.omit(data.frame(time = time, status = status, rows[predictors]))
}

breast <- c("age", "meno", "grade", "nodes", "pgr", "er", "hormon")
deaths <- colon[colon$etype == 2, ]
cohorts <- list(
  rotterdam = cohort(rotterdam, rotterdam$rtime, rotterdam$recur, breast),
  gbsg = cohort(gbsg, gbsg$rfstime, gbsg$status, breast),
  flchain = cohort(
    flchain, flchain$futime + 1, flchain$death, c("age", "sex", "kappa", "lambda")
  ),
  mgus2 = cohort(mgus2, mgus2$futime, mgus2$death, c("age", "sex", "hgb", "creat", "mspike")),
  colon = cohort(deaths, deaths$time, deaths$status, c("rx", "age", "obstruct", "nodes", "extent"))
)

# Where a model is moved from and to. Splitting on something that the model lacks makes two
# populations of one cohort.
by_risk <- function(rows, name, high) split(rows[names(rows) != name], high)
moves <- list(
  rotterdam = cohorts[c("gbsg", "rotterdam")],
  gbsg = cohorts[c("rotterdam", "gbsg")],
  flchain = by_risk(cohorts$flchain, "age", cohorts$flchain$age > 65),
  mgus2 = by_risk(cohorts$mgus2, "age", cohorts$mgus2$age > 72),
  colon = by_risk(cohorts$colon, "nodes", cohorts$colon$nodes > 3)
)

# Worked out with survfit(), apart from the package's own scores.
integrated_brier <- function(curves, rows, until) {
  leaving <- survfit(Surv(time, 1 - status) ~ 1, rows)
  stay <- stats::stepfun(leaving$time, c(1, leaving$surv))
  mean(vapply(until * (1:30) / 30, function(t) {
    risk <- ppredictive(t, curves)
    ended <- rows$time <= t & rows$status == 1
    mean(ended * (1 - risk)^2 / stay(rows$time - 1e-6) + (rows$time > t) * risk^2 / stay(t))
  }, 1))
}

# The percentage change when half of `rows` recalibrate the `model` for the other half.
change <- function(model, train, rows) {
  first <- sample(rep_len(c(TRUE, FALSE), nrow(rows)))
  curves <- as_predictive(model, rows)
  # Times are in whole days or months.
  fit <- recalibrate(curves[first], Surv(rows$time, rows$status)[first], resolution = 1)
  until <- min(quantile(rows$time, 0.8), max(train$time))
  score <- function(curves) integrated_brier(curves, rows[!first, ], until)
  100 * (score(predict(fit, curves[!first])) / score(curves[!first]) - 1)
}

cox <- function(train) suppressWarnings(coxph(Surv(time, status) ~ ., train, model = TRUE))

within_cohort <- function(rows, size, fit) {
  train <- sample(nrow(rows), size)
  change(fit(rows[train, ]), rows[train, ], rows[-train, ])
}

models <- list(
  Cox = function(name) within_cohort(cohorts[[name]], nrow(cohorts[[name]]) / 2, cox),
  Weibull = function(name) {
    within_cohort(cohorts[[name]], nrow(cohorts[[name]]) / 2, function(train) {
      survreg(Surv(time, status) ~ ., train)
    })
  },
  # 20 columns of noise, on 120 rows.
  overfitted = function(name) {
    rows <- cohorts[[name]]
    within_cohort(data.frame(rows, matrix(rnorm(20 * nrow(rows)), ncol = 20)), 120, cox)
  },
  transported = function(name) {
    change(cox(moves[[name]][[1L]]), moves[[name]][[1L]], moves[[name]][[2L]])
  }
)

set.seed(1)
changes <- quietly(sapply(models, function(model) {
  vapply(names(cohorts), function(name) mean(replicate(splits, model(name))), 1)
}))
print(round(rbind(changes, mean = colMeans(changes)), 2L))
target("% change, overfitted and transported", mean(changes[, c("overfitted", "transported")]), -8)
target("% change, sound models", mean(changes[, c("Cox", "Weibull")]), 0.5)
