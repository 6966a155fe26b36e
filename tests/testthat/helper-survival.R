# Weibull times whose log hazard ratio is `shift + slope * x`, with about 45% censored, and a
# forecast that takes it to be `x`.
censored_rows <- function(n, shift = 0, slope = 1, shape = 1.3) {
  x <- stats::rnorm(n)
  time <- (stats::rexp(n) / exp(shift + slope * x))^(1 / shape)
  leaves <- stats::rexp(n, 0.6 * exp(0.5 * x))
  list(
    x = x, time = time, leaves = leaves, y = survival::Surv(pmin(time, leaves), time <= leaves),
    forecast = predictive("weibull", shape = 1.3, scale = exp(-x / 1.3))
  )
}

# The model of McLernon et al. (2023), fitted to rotterdam, and its `curves` for gbsg.
breast_cancer_study <- function() {
  prepare <- function(rows, size, days, status) {
    nodes <- pmin(rows$nodes, 19)
    bend <- (nodes^3 - 9 / 8 * pmax(nodes - 1, 0)^3 + 1 / 8 * pmax(nodes - 9, 0)^3) / 81
    data.frame(size, nodes, bend, high = rows$grade == 3, time = days / 365.25, status)
  }
  old <- survival::rotterdam
  days <- ifelse(old$recur == 0 & old$death == 1, old$dtime, old$rtime)
  train <- prepare(old, old$size, days, pmax(old$recur, old$death) * (days / 365.25 <= 5))
  train$time <- pmin(train$time, 5)
  new <- survival::gbsg
  test <- prepare(new, cut(new$size, c(0, 20, 50, Inf), levels(old$size)), new$rfstime, new$status)
  model <- survival::coxph(survival::Surv(time, status) ~ size + nodes + bend + high, train)
  list(test = test, curves = as_predictive(model, test), y = survival::Surv(test$time, test$status))
}

# mgus2, where death competes with progression, and a rough `risk` of progression by 120 months.
progression_study <- function() {
  old <- survival::mgus2[!is.na(survival::mgus2$mspike), ]
  rows <- data.frame(
    time = ifelse(old$pstat == 1, old$ptime, old$futime),
    status = ifelse(old$pstat == 1, 1, 2 * old$death),
    risk = round(stats::plogis(-3 + 0.8 * old$mspike - 0.01 * old$age), 6L)
  )
  rows$y <- survival::Surv(
    rows$time, factor(rows$status, 0:2, c("censored", "progression", "death"))
  )
  rows
}
