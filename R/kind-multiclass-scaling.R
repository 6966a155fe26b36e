# Vector and matrix scaling: penalised corrections of the logits, after a temperature.

max_matrix_classes <- 100L

fit_vector_scaling <- function(data, shrink = TRUE, penalty = 1) {
  fit_named_scaling(data, FALSE, shrink, penalty)
}

fit_matrix_scaling <- function(data, shrink = TRUE, penalty = 1) {
  if (ncol(data$x) > max_matrix_classes) {
    abort(
      "Method \"matrix\" takes at most ", max_matrix_classes, " classes, but `x` has ",
      show_count(ncol(data$x)), ". Use \"vector\", \"temperature\" or \"auto\"."
    )
  }
  fit_named_scaling(data, TRUE, shrink, penalty)
}

fit_named_scaling <- function(data, full, shrink, penalty) {
  if (!is_number(penalty) || penalty < 1e-4 || penalty > 1e12) {
    abort("`penalty` must be one number from 1e-4 to 1e12. For none, use `shrink = FALSE`.")
  }
  tempered <- checked_softmax_slope(data, shrink)
  # A class that never occurs has no finite estimate without a penalty.
  if (!shrink) penalty <- if (all(tabulate(data$y, ncol(data$x)) > 0L)) 0 else 1e-6
  # The loss rounds off as the root of the rows. Asking for more only stalls the line search.
  fit_scaling(data, tempered, full, as.double(penalty), tolerance = max(10, sqrt(nrow(data$x))))
}

# A rough fit serves in cross-validation. A full matrix for over 40 classes takes too long.
scaling_candidate <- function(full, penalty) {
  fit <- function(data) fit_scaling(data, data$tempered, full, penalty, tolerance = 1e9)
  candidate(fit, apply_scaling, most_classes = if (full) 40L)
}

# Log probabilities after the temperature; a masked score must not outweigh all the others.
scaling_features <- function(model, logits) {
  if (is.null(model$link)) return(pmax(softmax(logits, model$slope, log = TRUE), -50))
  softmax(logits, log = TRUE) * model$slope
}

fit_scaling <- function(data, tempered, full, penalty, tolerance) {
  model <- tempered[c("link", "slope")]
  data$x <- scaling_features(model, tempered$logits)
  k <- ncol(data$x)
  precision <- penalty * c(common = 1, bias = 1, own = 10, other = 10 * k)
  c(model, solve_scaling(data, full, precision, tolerance), list(classes = data$spec$classes))
}

# Minimises the log loss of softmax(x S + bias) plus ridge penalties of the given `precision`. S is
# the identity times 1 + common, plus each class's own slope, plus if `full` the other classes'.
solve_scaling <- function(data, full, precision, tolerance) {
  k <- ncol(data$x)
  n <- total_weight(data)
  own <- if (full) seq(1L, k * k, by = k + 1L) else seq_len(k)
  slopes <- rep(precision[["other"]], if (full) k * k else k)
  slopes[own] <- precision[["own"]]
  ridge <- c(precision[["common"]], rep(precision[["bias"]], k), slopes)
  # Centred features keep the biases apart from the slopes on other classes.
  centre <- if (full) drop(crossprod(data$x, row_weights(data))) / n else numeric(k)
  unpack <- function(theta) {
    slopes <- theta[-seq_len(k + 1L)]
    shift <- if (full) drop(crossprod(matrix(slopes, k), centre)) else 0
    slopes[own] <- slopes[own] + 1 + theta[[1L]]
    list(bias = theta[1L + seq_len(k)] - shift, slopes = slopes)
  }
  gradient <- NULL
  value <- function(theta) {
    scaling <- unpack(theta)
    loss <- .Call(ffi_scaled_loss, data$x, scaling$bias, scaling$slopes, data$y, data$weights)
    by_slope <- if (full) loss$slopes - outer(centre, loss$bias) else loss$slopes
    gradient <<- c(sum(loss$slopes[own]), loss$bias, by_slope) + ridge * theta
    loss$value + sum(ridge * theta^2) / 2
  }
  curvature <- ridge + n * c(0.5, rep(0.2 / k, k), rep(0.5 / k, length(slopes)))
  control <- list(
    parscale = 1 / sqrt(curvature), factr = tolerance, pgtol = 1e-12, maxit = 1000L, lmm = 10L
  )
  # L-BFGS-B asks for the gradient straight after the value, at the same point.
  found <- stats::optim(
    numeric(length(ridge)), value, function(theta) gradient, method = "L-BFGS-B", control = control
  )
  unpenalised <- precision[["bias"]] <= 1e-6
  if (unpenalised && (found$convergence == 1L || found$value < 1e-3)) warn_separable()
  unpack(found$par)
}

apply_scaling <- function(model, x) {
  on_complete_rows(x, function(x) {
    features <- scaling_features(model, relative_logits(model$link, x))
    .Call(ffi_scaled_probabilities, features, model$bias, model$slopes)
  })
}

scaling_coefficients <- function(model) {
  classes <- model$classes
  pairs <- if (length(model$slopes) > length(classes)) {
    paste0(rep(classes, each = length(classes)), ":", classes)
  } else {
    classes
  }
  names <- c("temperature", paste0("intercept:", classes), paste0("slope:", pairs))
  stats::setNames(c(1 / model$slope, model$bias, model$slopes), names)
}
