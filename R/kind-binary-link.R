# From probabilities to logits. A link is NULL for scores, which are logits already; otherwise it
# holds what 0 and 1 are moved by, and the size beyond which logits are damped.

# No double lies closer to 1 than this logit.
logit_limit <- 53 * log(2)

# No fixed distance from the edge suits both naive Bayes and a forest's votes, so exact 0s and 1s go
# half way to the nearest other value, and no further than n rows can vouch for.
fit_link <- function(data, shrink, range = unlist(scan_numbers(data$x))) {
  if (data$spec$input == "score") return(NULL)
  gaps <- c(range[[1L]], 1 - range[[2L]])
  most <- ifelse(gaps == 0, 0.5 / max(total_weight(data), 2), 1e-15)
  if (any(gaps == 0)) gaps <- .Call(ffi_edge_gaps, data$x)
  c(pmax.int(pmin.int(gaps / 2, most), c(5e-324, 2^-54)), if (shrink) logit_limit else 1e3)
}

link_logits <- function(link, x) {
  if (is.null(link)) x else .Call(ffi_link_logits, link, x)
}

# A matrix of logits whose largest in each row is 0.
relative_logits <- function(link, x) {
  .Call(ffi_relative_logits, link, x)
}

softmax <- function(logits, slope = 1, log = FALSE) {
  .Call(ffi_softmax, logits, slope, log)
}

inside_unit <- function(p) {
  p[] <- pmin.int(pmax.int(p, 1e-300), 1 - 2^-53)
  p
}

# How well each class suits each row: its probability or, since scores can saturate, its logarithm.
conformity <- function(x, input) {
  if (input == "prob") return(if (is.matrix(x)) x else cbind(1 - x, x))
  if (!is.matrix(x)) x <- cbind(0 * x, x)
  on_complete_rows(x, function(x) softmax(relative_logits(NULL, x), log = TRUE))
}
