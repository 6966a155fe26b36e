# The report's measures and the scores beside their peers', and its speed beside rms::val.prob().
#
#   Rscript bench/peers-risk.R [pattern]
library(recalibrate)
source("bench/measure.R")

risk_rows <- function(n, centre) {
  z <- stats::rnorm(n, centre, 1.3)
  list(z = z, p = stats::plogis(z), y = stats::rbinom(n, 1L, stats::plogis(0.8 * z - 0.2)))
}

largest_gap <- function(ours, theirs) {
  max(abs(unlist(ours, use.names = FALSE) / unlist(theirs, use.names = FALSE) - 1))
}

risk_gaps <- function(n, centre) {
  rows <- risk_rows(n, centre)
  report <- calibration_report(rows$p, rows$y)
  rms <- rms::val.prob(rows$p, rows$y, pl = FALSE)
  roc <- pROC::roc(rows$y, rows$p, direction = "<", quiet = TRUE)
  offset <- stats::glm(rows$y ~ 1, stats::binomial, offset = rows$z)
  auc <- stats::confint(report, "auc")
  c(
    n = n, events = sum(rows$y), citl = largest_gap(report$citl, stats::coef(offset)),
    line = largest_gap(report[c("intercept", "slope")], rms[c("Intercept", "Slope")]),
    brier = largest_gap(report$brier, rms[["Brier"]]), ici = largest_gap(report$ici, rms[["Eavg"]]),
    e90 = largest_gap(report$e90, rms[["E90"]]), auc = largest_gap(report$auc, pROC::auc(roc)),
    auc_width = largest_gap(auc$upper - auc$lower, diff(pROC::ci.auc(roc)[c(1L, 3L)]))
  )
}

score_gaps <- function(n = 500L) {
  mean <- stats::runif(n, 1, 9)
  y <- stats::rgamma(n, mean)
  counts <- stats::rpois(n, mean)
  levels <- c(0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
  quantiles <- outer(mean, stats::qnorm(levels), `+`)
  x <- predictive_quantiles(quantiles, levels)
  p <- prop.table(matrix(stats::rexp(4L * n), n, dimnames = list(NULL, 1:4)), 1L)
  class <- sample.int(4L, n, replace = TRUE)
  both <- function(x, y, ...) {
    largest_gap(
      lapply(c("crps", "log"), function(rule) proper_score(x, y, rule)),
      list(scoringRules::crps(y, ...), scoringRules::logs(y, ...))
    )
  }
  c(
    normal = both(predictive("norm", mean = mean, sd = 2), y, "norm", mean = mean, sd = 2),
    gamma = both(predictive("gamma", shape = mean), y, "gamma", shape = mean, rate = 1),
    poisson = both(predictive("pois", lambda = mean), counts, "pois", lambda = mean),
    pinball = largest_gap(
      proper_score(x, y, "pinball", probs = 0.9), scoringRules::qs_quantiles(
        y, quantiles[, 6L], 0.9
      )
    ),
    wis = largest_gap(proper_score(x, y, "wis"), scoringutils::wis(y, quantiles, levels)),
    rps = largest_gap(proper_score(p, class, "rps"), scoringRules::rps_probs(class, p))
  )
}

# scoringutils' own example, in which the models do not all make the same forecasts.
league_gaps <- function() {
  long <- stats::na.omit(scoringutils::example_quantile)
  scores <- suppressWarnings(scoringutils::score(long))
  skill <- suppressWarnings(scoringutils::add_relative_skill(scores, metric = "wis"))
  wide <- forecast_table(long, models = "model")
  models <- unique(long$model)
  report <- suppressWarnings(calibration_report(as.list(wide[models]), wide$observed, na.rm = TRUE))
  by_model <- function(x) as.vector(tapply(x, skill$model, mean)[models])
  c(
    wis = largest_gap(report$wis, by_model(skill$wis)),
    relative_skill = largest_gap(report$relative_skill, by_model(skill$wis_relative_skill))
  )
}

speed <- function() {
  rows <- risk_rows(1e6, -1)
  ours <- best_seconds(function() stats::confint(calibration_report(rows$p, rows$y)))
  peer <- cpu_seconds(function() rms::val.prob(rows$p, rows$y, pl = FALSE))
  data.frame(ours, val.prob = peer, ratio = peer / ours, target = verdict(peer >= 10 * ours))
}

cases <- list(
  `measures: relative gaps` = function() {
    signif(t(mapply(risk_gaps, rep(c(100, 1000, 1e4, 1e5), each = 2L), c(0, -3.5))), 2L)
  },
  `scores: relative gaps` = score_gaps,
  `league table: relative gaps` = league_gaps,
  `speed: seconds on a million rows, with intervals` = speed
)
chosen <- chosen_cases(cases)
for (name in names(chosen)) {
  set.seed(1)
  writeLines(paste0("\n", name))
  print(chosen[[name]]())
}
