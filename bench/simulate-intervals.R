# How often confint()'s 95% intervals hold the truth, which is taken from 2 million rows.
#
#   Rscript bench/simulate-intervals.R [pattern] [runs]
library(recalibrate)
source("bench/measure.R")

# Errors that rows share, with `share` of the variance, which leave each row's chances as they are.
uniforms <- function(shared, share) {
  stats::pnorm(sqrt(share) * shared + sqrt(1 - share) * stats::rnorm(length(shared)))
}

# Each design gives `u`, a uniform for each of n rows, and the arguments that declare it.
designs <- list(
  independent = function(n) list(u = stats::runif(n)),
  clusters = function(n) {
    cluster <- sample.int(max(n %/% 20L, 40L), n, replace = TRUE)
    list(u = uniforms(stats::rnorm(max(cluster))[cluster], 0.15), about = list(cluster = cluster))
  },
  dates = function(n) {
    day <- (seq_len(n) - 1L) %/% 2L + 1L
    waves <- stats::filter(stats::rnorm(max(day) + 2L), rep(1, 3L) / sqrt(3))[-1L]
    list(u = uniforms(waves[day], 0.4), about = list(issued = day, known = day + 3L))
  }
)

risk_rows <- function(n, design, centre, truth) {
  z <- stats::rnorm(n, centre)
  rows <- designs[[design]](n)
  risk <- stats::plogis(truth(z))
  x <- list(model = stats::plogis(z), other = stats::plogis(0.6 * z + 0.3 * centre))
  list(x = x, y = rows$u < risk, about = rows$about, risk = risk)
}

# All events and a share of the others, weighted back.
case_control <- function(rows, share = 0.2) {
  kept <- rows$y | stats::runif(length(rows$y)) < share
  weights <- ifelse(rows$y, 1, 1 / share)[kept]
  about <- list(weights = weights, weight_type = "sampling")
  list(x = lapply(rows$x, `[`, kept), y = rows$y[kept], about = about)
}

# A case has about 100 events in each sample.
risk_case <- function(centre, truth, design = "independent", sample = identity) {
  population <- function() risk_rows(2e6, "independent", centre, truth)
  n <- round(100 / mean(stats::plogis(truth(stats::qnorm(stats::ppoints(1000L), centre)))))
  list(population = population, sample = function() sample(risk_rows(n, design, centre, truth)))
}

normal_rows <- function(n, design) {
  rows <- designs[[design]](n)
  mean <- stats::rnorm(n)
  x <- lapply(c(model = 1, other = 1.3), function(sd) predictive("norm", mean = mean, sd = sd))
  list(x = x, y = mean + 1.2 * stats::qnorm(rows$u), about = rows$about)
}

normal_case <- function(n, design) {
  list(
    population = function() normal_rows(2e6, "independent"),
    sample = function() normal_rows(n, design)
  )
}

overfitted <- function(z) 0.7 * z - 0.7
cases <- list(
  calibrated = risk_case(-1.5, identity),
  overfitted = risk_case(-1.5, overfitted),
  rare = risk_case(-4, function(z) z - 0.4),
  clusters = risk_case(-1.5, overfitted, "clusters"),
  dates = risk_case(-1.5, overfitted, "dates"),
  `case-control` = risk_case(-3, function(z) 0.8 * z - 0.9, sample = case_control),
  normal = normal_case(200L, "independent"),
  `normal, clusters` = normal_case(600L, "clusters"),
  `normal, dates` = normal_case(600L, "dates")
)

report_on <- function(rows) {
  suppressWarnings(do.call(calibration_report, c(rows[c("x", "y")], rows$about)))
}

# The model's own measures, and the other forecast's differences from it.
true_values <- function(rows) {
  report <- report_on(rows)
  truth <- unlist(Filter(is.numeric, report[1L, ]))
  changes <- grep("_diff$", names(truth), value = TRUE)
  truth[changes] <- unlist(report[2L, changes])
  if (is.null(rows$risk)) return(truth)
  # The true distances, and not a smoother's version of them.
  gaps <- abs(rows$risk - rows$x$model)
  replace(truth, c("ici", "e50", "e90"), c(mean(gaps), stats::quantile(gaps, c(0.5, 0.9))))
}

coverage <- function(case, runs) {
  set.seed(1)
  truth <- true_values(case$population())
  100 * rowMeans(replicate(runs, {
    report <- report_on(case$sample())
    # The two forecasts rank the rows alike, so their AUCs never differ.
    changes <- setdiff(grep("_diff$", names(report), value = TRUE), "auc_diff")
    limits <- rbind(stats::confint(report[1L, ]), stats::confint(report[2L, ], changes))
    held <- limits$lower <= truth[limits$measure] & truth[limits$measure] <= limits$upper
    stats::setNames(held, limits$measure)
  }))
}

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), NA, NA)[[2L]])
if (is.na(runs)) runs <- 2000L
chosen <- chosen_cases(cases)
for (name in names(chosen)) {
  shares <- coverage(chosen[[name]], runs)
  writeLines(paste0("\n", name, ": 92-97% ", verdict(all(shares >= 92 & shares <= 97))))
  print(round(shares, 1L))
}
