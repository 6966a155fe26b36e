# Scores every method for distributions on real forecasts: fitted to the rows whose `role` is "cal",
# and judged on those where it is "test".
#
#   Rscript bench/arena-distributions.R [DATA_DIR]

library(recalibrate)
source("bench/targets.R")

folder <- c(commandArgs(trailingOnly = TRUE), "../shared/data/forecasts")[[1L]]
methods <- c("none", "temperature", "isotonic", "affine", "spline", "emos", "idr", "auto")
percentiles <- 1:99 / 100

columns <- function(rows, pattern) rows[grep(pattern, names(rows))]
own_levels <- function(rows) as.numeric(sub("q", "", names(columns(rows, "^q0"))))
quantiles <- function(...) {
  function(rows) predictive_quantiles(columns(rows, "^q0"), own_levels(rows), ...)
}
members <- function(...) function(rows) predictive_draws(columns(rows, "^m[0-9]"), ...)

# Hubs are scored by pinball loss at their own levels, and "auto" gets their dates.
case <- function(table, forecast, hub = FALSE, by = NULL) {
  list(table = table, forecast = forecast, hub = hub, by = by)
}
cases <- list(
  ames_lm = case("ames_lm", function(rows) {
    predictive("t", df = rows$df, location = rows$mean, scale = rows$scale)
  }),
  ames_qrf = case("ames_qrf", quantiles()),
  nmes_poisson = case("nmes_counts", function(rows) predictive("pois", lambda = rows$lambda)),
  nmes_nbinom = case("nmes_counts", function(rows) {
    predictive("nbinom", size = rows$nb_size, mu = rows$nb_mu)
  }),
  innsbruck_temp = case("innsbruck_temp", members()),
  innsbruck_rain = case("innsbruck_rain", members(lower = 0)),
  frankfurt_rain = case("frankfurt_rain", members(lower = 0)),
  flusight = case("flusight_quantiles", quantiles(lower = 0), hub = TRUE),
  eurocovid = case("eurocovid_quantiles", quantiles(), hub = TRUE),
  eurocovid_by = case(
    "eurocovid_quantiles", quantiles(), hub = TRUE, by = c("model", "target_type", "horizon")
  )
)

# NULL where the method refuses, as it does a group that is too small.
repair <- function(case, rows, method) {
  by <- function(part) if (!is.null(case$by)) part[case$by]
  dates <- if (case$hub) {
    list(issued = rows$cal$forecast_date, known = as.Date(rows$cal$target_end_date) + 1)
  }
  arguments <- list(case$forecast(rows$cal), rows$cal$y, method, by = by(rows$cal))
  fit <- tryCatch(do.call(recalibrate, c(arguments, dates)), recalibrate_error = function(e) NULL)
  if (!is.null(fit)) predict(fit, case$forecast(rows$test), by = by(rows$test))
}

score <- function(forecast, case, test) {
  if (is.null(forecast)) return(NA_real_)
  levels <- if (case$hub) own_levels(test) else percentiles
  q <- quantile(forecast, levels)
  stopifnot(!anyNA(q), q[, -1L] >= q[, -ncol(q)])
  misses <- test$y - q
  mean(misses * (rep(levels, each = nrow(q)) - (misses < 0))) * if (case$hub) 1 else 2
}

results <- lapply(cases, function(case) {
  table <- read.csv(file.path(folder, paste0(case$table, ".csv")))
  rows <- split(table, table$role)
  forecasts <- sapply(methods, simplify = FALSE, function(method) {
    suppressWarnings(repair(case, rows, method), classes = "recalibrate_warning")
  })
  scores <- vapply(forecasts, score, 1, case, rows$test)
  list(test = rows$test, forecasts = forecasts, scores = scores)
})
scores <- t(vapply(results, `[[`, numeric(length(methods)), "scores"))

cat("Test CRPS (hubs: pinball loss)\n")
print(noquote(array(sprintf("%.5g", scores), dim(scores), dimnames(scores))), right = TRUE)

cat("\n")
most <- c(
  ames_lm = 17500, ames_qrf = 13100, nmes_poisson = 2.87, innsbruck_temp = 1.68,
  innsbruck_rain = 1.89, frankfurt_rain = 0.72
)
for (name in names(most)) target(paste(name, "auto"), scores[name, "auto"], most[[name]])
target("flusight emos", scores["flusight", "emos"], 39)
target("flusight spline", scores["flusight", "spline"], 42.6)
most <- c(flusight = 1.02, eurocovid = 1.02, eurocovid_by = 1.02)
for (name in names(most)) {
  target(paste(name, "auto over raw"), scores[name, "auto"] / scores[name, "none"], most[[name]])
}

ames <- results$ames_lm
spline <- calibration_report(ames$forecasts$spline, ames$test$y)
target("ames_lm spline log score", spline$log_score, 11.85)
target("ames_lm spline exact CRPS", spline$crps, 19300)
quartile <- ceiling(4 * rank(ames$test$mean) / nrow(ames$test))
coverage <- calibration_report(ames$forecasts$emos, ames$test$y, by = quartile)$coverage_90
target("ames_lm emos 90% coverage by quartile", coverage, 0.97, 0.85)
visits <- results$nmes_poisson
log_score <- -mean(dpredictive(visits$test$y, visits$forecasts$auto, log = TRUE))
target("nmes_poisson auto log score is finite", log_score)
dry <- mean(ppredictive(0, results$frankfurt_rain$forecasts$auto))
target("frankfurt_rain auto chance of a dry day", dry, 0.6, 0.5)
