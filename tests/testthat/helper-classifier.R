p8 <- rep(c(0.1, 0.9), each = 4)
y8 <- c(1, 0, 0, 0, 1, 1, 1, 0)

# Isotonic regression the slow way: pool the first pair of violators, and start again.
slow_pav <- function(y, x = seq_along(y), weights = rep(1, length(y))) {
  block <- match(x, sort(unique(x)))
  repeat {
    means <- as.vector(rowsum(weights * y, block) / rowsum(weights, block))
    first <- which(diff(means) < 0)[1L]
    if (is.na(first)) return(means[block])
    block <- block - (block > first)
  }
}

binary_names <- c("platt", "temperature", "beta", "isotonic", "spline")
multiclass_names <- c(binary_names, "vector", "matrix")

# The textbook fit, without its warnings.
plain_fit <- function(x, y, method, ...) {
  suppressWarnings(recalibrate(x, y, method, shrink = FALSE, ...), classes = "recalibrate_warning")
}

# Overconfident probabilities `p` of outcomes `y` whose true chances are `truth`.
binary_sample <- function(n, centre = 0) {
  logit <- rnorm(n, centre, 1.5)
  list(p = plogis(2 * logit + 0.5), truth = plogis(logit), y = rbinom(n, 1, plogis(logit)))
}

row_softmax <- function(z) {
  exp(z) / rowSums(exp(z))
}

multiclass_sample <- function(n, classes = c("a", "b", "c")) {
  z <- matrix(rnorm(n * length(classes)), n, dimnames = list(NULL, classes))
  y <- factor(classes[max.col(z - log(rexp(length(z))), "first")], classes)
  list(p = row_softmax(2 * z), truth = row_softmax(z), z = 2 * z, y = y)
}

log_loss <- function(p, y) {
  -mean(log(if (is.matrix(p)) p[cbind(seq_along(y), as.integer(y))] else ifelse(y == 1, p, 1 - p)))
}
