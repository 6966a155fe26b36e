# Fits "auto" once to the calibration rows of dated forecasts, and scores the later rows.
# Usage: Rscript bench/arena-dated.R [DATA_DIR]
library(recalibrate)
source("bench/targets.R")

folder <- c(commandArgs(trailingOnly = TRUE), "../shared/data/forecasts")[[1L]]
read_table <- function(name) utils::read.csv(file.path(folder, paste0(name, ".csv")))
hub_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)

forecasts_of <- function(rows) {
  has <- function(column) column %in% names(rows)
  if (has("p")) return(rows$p)
  if (has("meanlog")) return(predictive("lnorm", meanlog = rows$meanlog, sdlog = rows$sdlog))
  if (has("sd")) return(predictive("norm", mean = rows$mean, sd = rows$sd))
  if (has("df")) return(predictive("t", df = rows$df, location = rows$mean, scale = rows$scale))
  if (has("lambda")) return(predictive("pois", lambda = rows$lambda))
  levels <- grep("^q0", names(rows), value = TRUE)
  predictive_quantiles(rows[levels], as.numeric(sub("q", "", levels)), lower = min(rows$y, 0))
}

loss <- function(x, y) {
  if (is.numeric(x)) return(-mean(log(abs(1 - y - x))))
  misses <- y - quantile(x, hub_levels)
  mean(misses * (rep(hub_levels, each = length(y)) - (misses < 0)))
}

over_raw <- function(table, by = NULL) {
  rows <- split(table, table$role)
  groups <- lapply(rows, function(part) if (length(by)) part[by])
  fit <- quietly(recalibrate(
    forecasts_of(rows$cal), rows$cal$y, by = groups$cal,
    issued = rows$cal$issued, known = rows$cal$known
  ))
  raw <- forecasts_of(rows$test)
  loss(predict(fit, raw, by = groups$test, unseen = "pooled"), rows$test$y) / loss(raw, rows$test$y)
}

# Without dates, does the fit say that the rows are dependent, by a warning or a refusal?
warns <- function(rows) {
  said <- NULL
  hear <- function(condition) said <<- c(said, conditionMessage(condition))
  x <- forecasts_of(rows)
  fit <- function() withCallingHandlers(recalibrate(x, rows$y), recalibrate_warning = hear)
  tryCatch(quietly(fit()), recalibrate_error = hear)
  any(grepl("err alike|occurs in several rows", said))
}

hubs <- list(
  flusight = c("horizon", "location"), eurocovid = c("model", "target_type", "location", "horizon")
)
for (hub in names(hubs)) {
  table <- read_table(paste0(hub, "_quantiles"))
  table$issued <- as.Date(table$forecast_date)
  table$known <- as.Date(table$target_end_date) + 1
  for (by in c(list(NULL), as.list(hubs[[hub]]), list(hubs[[hub]]))) {
    label <- paste(hub, if (length(by)) paste("by", toString(by)) else "pooled")
    target(label, over_raw(table, by), 1.02)
  }
  target(paste(hub, "is seen to be dependent"), warns(table[table$role == "cal", ]) + 0, least = 1)
}

# Not in their own order: there, neighbouring houses' errors have a correlation of 0.2.
set.seed(1)
for (name in c("ames_lm", "ames_qrf", "nmes_counts")) {
  rows <- read_table(name)
  orders <- list(sample(nrow(rows)), order(rows$y), order(-rows$y))
  warned <- vapply(orders, function(at) warns(rows[at, ]), NA)
  target(paste(name, "warnings, in three orders"), sum(warned), 0)
}

streams <- c("deaths", "electricity", "ridership", "sp500", "txhousing", "flights", "ridership_up")
ratios <- vapply(streams, function(name) over_raw(read_table(file.path("../streams", name))), 1)
for (name in streams) target(name, ratios[[name]], 1.02)
target("streams, geometric mean", geometric_mean(ratios), 0.94)
