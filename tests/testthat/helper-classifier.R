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
