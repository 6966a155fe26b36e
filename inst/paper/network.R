# The paper's two models, dropout networks and deep ensembles, on top of network.c.

hidden_units <- 128

# Compiles `source` in `folder` and returns its routines. `flags` replaces R's CFLAGS.
compile_network <- function(source, folder = tempfile("network"), flags = "-O3",
                            precision = c("float", "double")) {
  precision <- match.arg(precision)
  stem <- paste0("network_", precision)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  file.copy(source, file.path(folder, paste0(stem, ".c")), overwrite = TRUE)
  previous <- setwd(folder)
  on.exit(setwd(previous))
  writeLines(c(
    paste0("PKG_CPPFLAGS = -DREAL_TYPE=", precision),
    paste("override CFLAGS =", flags)
  ), "Makevars")
  log <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), c("CMD", "SHLIB", "--preclean", paste0(stem, ".c")),
    stdout = TRUE, stderr = TRUE
  ))
  if (!is.null(attr(log, "status"))) {
    stop("Could not compile the network:\n", paste(log, collapse = "\n"), call. = FALSE)
  }
  library <- dyn.load(file.path(getwd(), paste0(stem, .Platform$dynlib.ext)))
  routines <- c(gradient = "network_gradient", train = "network_train", predict = "network_predict")
  lapply(routines, getNativeSymbolInfo, PACKAGE = library)
}

new_seed <- function() sample.int(.Machine$integer.max, 1)

# Uniform in +-1 / sqrt(fan in), in the order that network.c stores them.
initial_weights <- function(features) {
  fan_in <- rep(
    c(features, hidden_units),
    c((features + 1) * hidden_units, (hidden_units + 1) * (hidden_units + 2))
  )
  stats::runif(length(fan_in), -1, 1) / sqrt(fan_in)
}

standardiser <- function(x) {
  spread <- apply(x, 2, stats::sd)
  list(centre = colMeans(x), spread = ifelse(spread > 0, spread, 1))
}

# A standardised case in each column, over a row of ones.
network_inputs <- function(x, scaling) {
  stopifnot(ncol(x) == length(scaling$centre))
  rbind((t(x) - scaling$centre) / scaling$spread, 1)
}

# 0.01 of each input's range, which is 0 for the row of ones.
adversarial_step <- function(inputs) 0.01 * apply(inputs, 1, function(row) diff(range(row)))

train_model <- function(routines, x, y, model = c("dropout", "ensemble"), adversarial = FALSE,
                        epochs = 64, batch_size = 512, rate = 0.01) {
  dropout <- match.arg(model) == "dropout"
  x <- as.matrix(x)
  stopifnot(nrow(x) == length(y), length(y) > 1, is.finite(x), is.finite(y), batch_size >= 1)
  x_scaling <- standardiser(x)
  y_scaling <- standardiser(matrix(y))
  inputs <- network_inputs(x, x_scaling)
  target <- (y - y_scaling$centre) / y_scaling$spread
  step <- if (adversarial) adversarial_step(inputs)
  members <- lapply(seq_len(if (dropout) 1 else 5), function(member) {
    .Call(
      routines$train, initial_weights(ncol(x)), inputs, target, dropout, step, new_seed(),
      epochs, batch_size, rate
    )
  })
  list(members = members, dropout = dropout, x_scaling = x_scaling, y_scaling = y_scaling)
}

# One normal from passes or members, given as matrices with a column for each.
pool_normals <- function(means, scales) {
  centre <- rowMeans(means)
  between <- rowSums((means - centre)^2) / (ncol(means) - 1)
  data.frame(mean = centre, sd = sqrt(rowMeans(scales)^2 + between))
}

# The mean and sd of each row's forecast, in the target's units.
predict_model <- function(routines, fit, x, passes = 64) {
  inputs <- network_inputs(as.matrix(x), fit$x_scaling)
  outputs <- vapply(rep(fit$members, if (fit$dropout) passes else 1), function(weights) {
    .Call(routines$predict, weights, inputs, fit$dropout, new_seed())
  }, matrix(0, nrow(x), 2))
  pooled <- pool_normals(matrix(outputs[, 1, ], nrow(x)), matrix(outputs[, 2, ], nrow(x)))
  pooled <- pooled * fit$y_scaling$spread
  pooled$mean <- pooled$mean + fit$y_scaling$centre
  pooled
}
