# How often label_sets() holds the true class, against its promise of 90%. Run it with Rscript.
library(recalibrate)

# An overconfident model of classes with these `shares`; `digits` makes its probabilities tie.
draw_rows <- function(n, shares, digits) {
  y <- sample(names(shares), n, TRUE, shares)
  logits <- 1.5 * outer(y, names(shares), "==") + stats::rnorm(n * length(shares))
  p <- prop.table(exp(2 * logits) * rep(shares, each = n), 1L)
  colnames(p) <- names(shares)
  list(p = prop.table(round(p, digits), 1L), y = y)
}

coverage <- function(n, shares, classwise, digits = 15L, repeats = 1000L) {
  results <- replicate(repeats, {
    past <- draw_rows(n, shares, digits)
    new <- draw_rows(500L, shares, digits)
    sets <- suppressWarnings(
      label_sets(past$p, past$y, new$p, classwise = classwise), classes = "recalibrate_warning"
    )
    held <- sets[cbind(seq_along(new$y), match(new$y, names(shares)))]
    c(mean(held), mean(rowSums(sets)), tapply(held, factor(new$y, names(shares)), mean))
  })
  means <- rowMeans(results, na.rm = TRUE)
  data.frame(
    n, classes = length(shares), ties = digits < 15L, classwise, coverage = means[[1L]],
    se = stats::sd(results[1L, ]) / sqrt(repeats), worst_class = min(means[-(1:2)]),
    size = means[[2L]]
  )
}

set.seed(1)
two <- c(no = 0.9, yes = 0.1)
four <- c(a = 0.6, b = 0.25, c = 0.1, d = 0.05)
rows <- lapply(c(FALSE, TRUE), function(classwise) {
  rbind(
    coverage(19L, four, classwise), coverage(100L, two, classwise),
    coverage(1000L, four, classwise),
    coverage(1000L, four, classwise, digits = 1L)
  )
})
print(do.call(rbind, rows), digits = 3L, row.names = FALSE)
