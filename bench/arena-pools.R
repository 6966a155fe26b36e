# Pools of a hub's six models, online, beside their equal pool, the best of them in hindsight and
# the hub's own ensemble; the same with the best spoilt or far better; and totals over four weeks.
# Usage: Rscript bench/arena-pools.R [DATA_DIR]
library(recalibrate)
source("bench/online-streams.R")
source("bench/targets.R")

folder <- c(commandArgs(trailingOnly = TRUE), "../shared/data")[[1L]]
long <- read.csv(file.path(folder, "hubs", "flusight_models.csv"))
key <- paste(long$location, long$horizon, long$issued)
rows <- long[!duplicated(key), c("location", "horizon", "issued", "known", "y")]
quantiles <- lapply(split(seq_along(key), long$model), function(at) {
  as.matrix(long[at[match(unique(key), key[at])], paste0("q", hub_levels)])
})
complete <- Reduce(`&`, lapply(quantiles, function(q) !is.na(q[, 1L])))
members <- quantiles[names(quantiles) != "FluSight-ensemble"]

as_forecasts <- function(quantiles) lapply(quantiles, predictive_quantiles, hub_levels, lower = 0)
loss <- function(q) mean(pinball(q, rows$y)[complete])
best <- function(members) min(sapply(members, loss))
pool <- function(members) {
  pooled <- recalibrate_online(
    as_forecasts(members), rows$y, rows$issued, rows$known, series = rows$location,
    by = rows$horizon
  )
  quantile(pooled, hub_levels)
}
equal <- function(members) quantile(predictive_pool(as_forecasts(members)), hub_levels)

q <- quietly(pool(members))
target("over the equal pool", loss(q) / loss(equal(members)), 1)
target("over the best member", loss(q) / best(members), 1)
target("over the hub's ensemble", loss(q) / loss(quantiles[["FluSight-ensemble"]]), 0.94)
target("90% coverage", mean((q[, 3L] <= rows$y & rows$y <= q[, 21L])[complete]), 0.93, 0.87)

set.seed(1)
noisy <- function(sd) {
  (rows$y + 1) * exp(outer(rnorm(nrow(rows), 0, sd), sd * qnorm(hub_levels), "+"))
}
leader <- which.min(sapply(members, loss))
changed <- list(
  `one far better` = list(noisy(0.08), 1.05), `one times 100` = list(100 * members[[leader]], 1.02),
  `one times 100 on one date` = list(
    members[[leader]] * ifelse(rows$issued == "2025-01-08", 100, 1), 0.95
  )
)
for (name in names(changed)) {
  own <- replace(members, leader, changed[[name]][1L])
  target(
    paste0(name, ", over the best member"), loss(quietly(pool(own))) / best(own),
    changed[[name]][[2L]]
  )
}
alike <- lapply(members, function(q) members[["UMass-flusion"]] * exp(rnorm(nrow(q), 0, 0.25)))
target(
  "equally good members, over the equal pool", loss(quietly(pool(alike))) / loss(equal(alike)), 1.01
)

# The Schaake shuffle, from each place's four PITs on the dates whose outcomes were all known.
x <- as_forecasts(quantiles["FluSight-ensemble"])[[1L]]
sets <- split(which(!is.na(x)), paste(rows$location, rows$issued)[!is.na(x)])
sets <- sapply(sets[lengths(sets) == 4L], function(at) at[order(rows$horizon[at])])
pits <- matrix(ppredictive(rows$y[sets], x[sets]), 4L)
covered <- sapply(seq_len(ncol(sets)), function(j) {
  past <- rows$known[sets[4L, ]] <= rows$issued[[sets[1L, j]]]
  if (sum(past) < 40L) return(c(NA, NA))
  sapply(list(NULL, pits[, past]), function(like) {
    ends <- quantile(colSums(simulate(x[sets[, j]], 1000L, like = like)), c(0.05, 0.95))
    findInterval(sum(rows$y[sets[, j]]), ends) == 1L
  })
})
shares <- rowMeans(covered, na.rm = TRUE)
target(
  "total over four weeks: 90% coverage", shares[[2L]], least = 0.75,
  note = sprintf("independent: %.3f", shares[[1L]])
)

n <- 1e5
y <- rnorm(n)
day <- ceiling(seq_len(n) / 100)
many <- lapply(
  setNames(nm = paste0("m", 1:30)),
  function(name) predictive("norm", mean = rnorm(n, y / 2, 0.5), sd = runif(n, 0.7, 1))
)
seconds <- function(x) system.time(recalibrate_online(x, y, day, day + 1))[["user.self"]]
one <- seconds(many[[1L]])
before <- sum(gc(reset = TRUE)[, 2L])
target("30 members by 1e5 rows: time over one's", seconds(many) / one, 60)
target(
  "their peak memory over the input", (sum(gc()[, 6L]) - before) / c(object.size(many) / 2^20), 4
)
