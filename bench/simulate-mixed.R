# Coverage of mixed models' forecasts over repeated fits, in known groups and in new ones, beside
# that of the plain forecast from predict() and the residual spread.
# Usage: Rscript bench/simulate-mixed.R [REPLICATES]

library(recalibrate)
replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 30L)[[1L]])

models <- list(
  lmer = list(
    draw = function(eta) rnorm(length(eta), eta),
    fit = function(rows) lme4::lmer(y ~ x + (1 | id), rows),
    plain = function(mean, model) predictive("norm", mean = mean, sd = sigma(model))
  ),
  glmer = list(
    draw = function(eta) rpois(length(eta), exp(eta)),
    fit = function(rows) lme4::glmer(y ~ x + (1 | id), rows, poisson),
    plain = function(mean, model) predictive("pois", lambda = mean)
  )
)

# The share of PITs, randomised for counts, in the central 90%.
coverage <- function(forecasts, y) {
  upper <- ppredictive(y, forecasts)
  lower <- ppredictive(y - 1e-6, forecasts)
  mean(abs(lower + runif(length(y)) * (upper - lower) - 0.5) <= 0.45)
}

one_fit <- function(kind, groups, size) {
  effects <- rnorm(groups + 300L)
  draw <- function(id) {
    x <- runif(length(id), -1, 1)
    data.frame(id, x, y = kind$draw(2 + x + effects[id]))
  }
  model <- suppressMessages(kind$fit(draw(rep(seq_len(groups), size))))
  tests <- list(known = draw(rep_len(seq_len(groups), 300L)), new = draw(groups + 1:300))
  unlist(lapply(tests, function(rows) {
    mean <- predict(model, rows, type = "response", allow.new.levels = TRUE)
    c(
      adapter = coverage(as_predictive(model, rows), rows$y),
      plain = coverage(kind$plain(mean, model), rows$y)
    )
  }))
}

set.seed(1)
cases <- data.frame(model = rep(names(models), each = 2L), groups = c(100L, 6L), size = c(2L, 20L))
shares <- t(mapply(function(model, groups, size) {
  rowMeans(replicate(replicates, one_fit(models[[model]], groups, size)))
}, cases$model, cases$groups, cases$size, USE.NAMES = FALSE))
cat("Coverage of 90% intervals, over", replicates, "fits\n")
print(cbind(cases, round(shares, 3L)), row.names = FALSE)
