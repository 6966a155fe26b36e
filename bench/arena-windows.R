# The harm that "auto" does on few rows: fitted to any 120 days of a hub's model and judged on the
# next 90, and fitted to 40 or 80 of a table's rows and judged on its test rows.
# Usage: Rscript bench/arena-windows.R [DATA_DIR]
library(recalibrate)
source("bench/online-streams.R")
source("bench/targets.R")

folder <- c(commandArgs(trailingOnly = TRUE), "../shared/data")[[1L]]
streams <- read_streams(folder)
loss <- function(x, y) {
  mean(if (is.numeric(x)) log_loss(x, y) else pinball(quantile(x, hub_levels), y))
}
ratio <- function(x, y, fitted, judged, ...) {
  loss(
    predict(quietly(recalibrate(x[fitted], y[fitted], ...)), x[judged]), y[judged]
  ) / loss(x[judged], y[judged])
}

long <- Filter(function(s) length(unique(s$issued)) > 20L, streams$models)
windows <- do.call(rbind, lapply(long, function(s) {
  level <- median(s$y)
  risk <- pmin(pmax(1 - ppredictive(level, s$x), 0.005), 0.995)
  do.call(rbind, lapply(unique(s$issued), function(day) {
    past <- s$issued >= day - 120 & s$known <= day
    ahead <- s$issued >= day & s$issued < day + 90
    if (length(unique(s$issued[past])) < 2L || length(unique(s$y[past] > level)) < 2L) return(NULL)
    judge <- function(x, y) ratio(x, y, past, ahead, issued = s$issued[past], known = s$known[past])
    c(quantiles = judge(s$x, s$y), event = judge(risk, s$y > level))
  }))
}))
for (kind in colnames(windows)) {
  target(paste(nrow(windows), "windows,", kind, "mean"), mean(windows[, kind]), 1.01)
  target(paste(nrow(windows), "windows,", kind, "worst"), max(windows[, kind]), 1.2)
}

table <- function(name) read.csv(file.path(folder, "forecasts", paste0(name, ".csv")))
case <- function(rows, x) list(x = x, y = rows$y, test = rows$role == "test")
lm <- table("ames_lm")
forest <- table("ames_qrf")
counts <- table("nmes_counts")
levels <- grep("^q0", names(forest), value = TRUE)
cases <- c(
  list(
    ames_lm = case(lm, predictive("t", df = lm$df, location = lm$mean, scale = lm$scale)),
    ames_qrf = case(forest, predictive_quantiles(forest[levels], as.double(substring(levels, 2L)))),
    nmes_poisson = case(counts, predictive("pois", lambda = counts$lambda)),
    nmes_nbinom = case(counts, predictive("nbinom", mu = counts$nb_mu, size = counts$nb_size))
  ),
  streams$numbers[c("frankfurt_rain", "innsbruck_rain", "innsbruck_temp")], streams$events[1:3]
)
set.seed(1)
for (n in c(40L, 80L)) {
  ratios <- sapply(cases, function(case) {
    replicate(40L, ratio(case$x, case$y, sample(which(!case$test), n), which(case$test)))
  })
  cat("\nLoss over raw, from", n, "rows\n")
  print(
    round(
      cbind(
        mean = colMeans(ratios), worst = apply(ratios, 2L, max), over_1.1 = colMeans(ratios > 1.1)
      ), 3L
    )
  )
}
