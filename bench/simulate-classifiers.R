# Simulates calibrated classifiers, to measure what "auto" costs and how often the report's test and
# the curves' bands raise a false alarm.
# Usage: Rscript bench/simulate-classifiers.R [FITS] [TESTS]
library(recalibrate)

arguments <- as.integer(commandArgs(trailingOnly = TRUE))
fits <- c(arguments, 100L)[[1L]]
tests <- c(arguments[-1L], 1000L)[[1L]]
sizes <- c(50L, 200L, 1000L)
set.seed(1)

shapes <- list(
  uniform = stats::runif,
  sharp = function(n) stats::plogis(stats::rnorm(n, 0, 3)),
  rare = function(n) stats::plogis(stats::rnorm(n, -3.5, 1.2))
)
happen <- function(p) stats::runif(length(p)) < p

show <- function(label, value, met) {
  cat(sprintf("  %-36s %6.3f  %s\n", label, value, if (met) "met" else "MISSED"))
}

# The expected log loss of each method on new rows, less that of the true probabilities.
costs <- function(shape, n) {
  repeat {
    p <- shape(n)
    y <- happen(p)
    if (any(y) && !all(y)) break
  }
  new <- shape(2000L)
  vapply(c("auto", "platt"), function(method) {
    q <- predict(suppressWarnings(recalibrate(p, y, method), classes = "recalibrate_warning"), new)
    mean(new * log(new / q) + (1 - new) * log((1 - new) / (1 - q)))
  }, 1)
}

cat("Cost of \"auto\" over that of Platt (at most 0.5), from", fits, "fits each\n")
for (shape in names(shapes)) {
  for (n in sizes) {
    cost <- rowMeans(replicate(fits, costs(shapes[[shape]], n)))
    show(paste0(shape, ", n = ", n), cost[[1L]] / cost[[2L]], cost[[1L]] <= cost[[2L]] / 2)
  }
}

show_rate <- function(label, alarm, most_only = FALSE) {
  rate <- mean(replicate(tests, alarm()))
  show(label, rate, rate <= 0.07 && (most_only || rate >= 0.03))
}
rejects <- function(...) calibration_report(...)$p_value < 0.05

# Outcomes in a cluster share half of their latent variance, and each is still calibrated.
rejects_clustered <- function(shape, clusters, size) {
  cluster <- rep(seq_len(clusters), each = size)
  p <- shape(length(cluster))
  latent <- (stats::rnorm(clusters)[cluster] + stats::rnorm(length(p))) / sqrt(2)
  rejects(p, stats::pnorm(latent) < p, cluster = cluster)
}

rejects_multiclass <- function(n, classes, ...) {
  z <- matrix(stats::rnorm(n * classes, 0, 1.5), n)
  y <- factor(max.col(z - log(stats::rexp(length(z))), "first"), seq_len(classes))
  rejects(z, y, input = "score", ...)
}

cat("\nRejections at the 5% level (0.03 to 0.07), from", tests, "reports each\n")
for (shape in names(shapes)) {
  for (n in sizes) {
    show_rate(paste0(shape, ", n = ", n), function() {
      p <- shapes[[shape]](n)
      rejects(p, happen(p))
    })
  }
  for (clusters in c(15L, 60L, 300L)) {
    show_rate(
      paste0(shape, ", ", clusters, " clusters of 10"),
      function() rejects_clustered(shapes[[shape]], clusters, 10L)
    )
  }
}
for (n in sizes) show_rate(paste("5 classes, n =", n), function() rejects_multiclass(n, 5L))
show_rate("5 classes, 40 clusters", function() rejects_multiclass(200L, 5L, cluster = gl(40, 5)))

cat("\nCurves that leave their band (at most 0.07), at n = 200\n")
for (shape in names(shapes)) {
  for (type in c("isotonic", "count", "width")) {
    leaves <- function() {
      p <- shapes[[shape]](200L)
      curve <- calibration_curve(p, happen(p), type = type)
      any(curve$observed < curve$lower | curve$observed > curve$upper)
    }
    show_rate(paste0(shape, ", ", type), leaves, most_only = TRUE)
  }
}
