# What covariates add to "auto" on the UCI tables, beside the package recalibratiNN. A third of a
# table's rows trains the model, a third calibrates and a third tests, at most 1,000 each. The
# covariates are the model's own inputs.
#
#   Rscript bench/arena-covariates.R [DATA_DIR] [SEED]

library(recalibrate)
source("bench/measure.R")

arguments <- commandArgs(trailingOnly = TRUE)
folder <- c(arguments, "../shared/data/uci")[[1L]]
seed <- as.integer(c(arguments[-1L], 1L)[[1L]])
levels <- (1:50 - 0.5) / 50

crps <- function(quantiles, y) {
  misses <- y - quantiles
  2 * mean(misses * (rep(levels, each = length(y)) - (misses < 0)))
}

forecasters <- function(train) {
  line <- lm(y ~ ., train)
  forest <- ranger::ranger(y ~ ., train, num.trees = 200L, quantreg = TRUE, num.threads = 1L)
  list(
    lm = function(rows) as_predictive(line, rows),
    forest = function(rows) {
      predictive(
        "norm", mean = predict(forest, rows)$predictions, sd = sqrt(forest$prediction.error)
      )
    },
    quantile_forest = function(rows) as_predictive(forest, rows)
  )
}

# recalibratiNN takes normal forecasts. For a standard normal one its draws are PITs on the normal
# scale, which any forecast can turn into outcomes.
neighbour_quantiles <- function(past, y, new, inputs) {
  space <- scale(inputs$calibrate)
  draws <- recalibratiNN::recalibrate(
    numeric(length(new)), pmin(pmax(ppredictive(y, past), 1e-12), 1 - 1e-12), mse = 1,
    space_cal = space, type = "local",
    space_new = scale(inputs$test, attr(space, "scaled:center"), attr(space, "scaled:scale"))
  )$y_samples_calibrated_wt
  apply(pnorm(apply(draws, 1L, quantile, levels)), 1L, qpredictive, new)
}

score_table <- function(file) {
  table <- read.csv(file)
  names(table)[[ncol(table)]] <- "y"
  set.seed(seed)
  table <- table[sample(nrow(table), min(nrow(table), 3000L)), ]
  rows <- split(table, rep_len(c("train", "calibrate", "test"), nrow(table)))
  inputs <- lapply(rows, function(part) part[names(part) != "y"])
  scores <- t(vapply(forecasters(rows$train), function(forecast) {
    past <- forecast(rows$calibrate)
    new <- forecast(rows$test)
    y <- rows$calibrate$y
    forecasts <- suppressWarnings(classes = "recalibrate_warning", list(
      auto = predict(recalibrate(past, y), new), raw = new,
      covariates = predict(
        recalibrate(past, y, covariates = inputs$calibrate), new, covariates = inputs$test
      )
    ))
    quantiles <- lapply(forecasts, quantile, levels)
    quantiles$recalibratiNN <- neighbour_quantiles(past, y, new, inputs)
    vapply(quantiles, crps, 1, rows$test$y)
  }, numeric(4L)))
  `rownames<-`(scores, paste(sub(".csv", "", basename(file), fixed = TRUE), rownames(scores)))
}

scores <- do.call(rbind, lapply(list.files(folder, "csv$", full.names = TRUE), score_table))
changes <- 100 * (scores[, -1L] / scores[, "auto"] - 1)
cat("Test CRPS against \"auto\" without covariates, percent\n")
print(round(rbind(changes, mean = colMeans(changes), worst = apply(changes, 2L, max)), 1L))
own <- changes[, "covariates"]
cat("\nAt least 10% lower on average:", verdict(mean(own) <= -10), "\n")
cat("Never 1.5% higher:", verdict(max(own) <= 1.5), "\n")
