# The time and memory that recalibrate_online() takes, and the speed of what it returns.
#
#   Rscript bench/speed-online.R [DATA_DIR]

library(recalibrate)
source("bench/measure.R")
source("bench/online-streams.R")
source("bench/targets.R")

flu <- read_streams(c(commandArgs(trailingOnly = TRUE), "../shared/data")[[1L]])$numbers$flusight
auto <- function() suppressWarnings(recalibrate(flu$x, flu$y))
seconds <- c(online = best_seconds(function() online(flu)), auto = best_seconds(auto))
print(seconds)
target("flusight: time over one \"auto\" fit's", seconds[["online"]] / seconds[["auto"]], 1)

forecasts <- list(
  raw = flu$x, auto = predict(auto(), flu$x), online = online(flu),
  tracked = online(flu, track = TRUE)
)
jobs <- list(
  d = function(x) dpredictive(flu$y, x), p = function(x) ppredictive(flu$y, x),
  q = function(x) quantile(x, hub_levels), mean = mean
)
cat("\nSeconds for FluSight's forecasts\n")
print(sapply(jobs, function(job) sapply(forecasts, function(x) cpu_seconds(function() job(x)))))

# Seconds, and the peak of R's heap beyond the input, in MB, for each million rows.
growth <- function(kind, n, count) {
  set.seed(1)
  m <- rnorm(n)
  date <- (seq_len(n) - 1) %/% count
  stream <- list(issued = date, known = date + 4, series = rep_len(seq_len(count), n))
  stream$x <- if (kind == "numbers") predictive("norm", mean = m) else plogis(m)
  stream$y <- if (kind == "numbers") m + rnorm(n, 1, 2) else rbinom(n, 1L, plogis(m / 2))
  before <- sum(gc(reset = TRUE)[, 2L])
  seconds <- cpu_seconds(function() online(stream))
  memory <- gc()
  c(seconds = seconds, megabytes = sum(memory[, ncol(memory)]) - before) * 1e6 / n
}
sizes <- data.frame(
  kind = rep(c("numbers", "events"), each = 3L), n = c(1e5, 1e6, 1e6), series = c(1000, 1e4, 1)
)
cat("\nFor each million rows\n")
costs <- mapply(growth, sizes$kind, sizes$n, sizes$series, USE.NAMES = FALSE)
print(cbind(sizes, round(t(costs), 1L)))
