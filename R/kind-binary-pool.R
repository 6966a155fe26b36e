# Pooling classifiers on the logit scale. Members that know different things should add up to more
# than any one of them, so the weights may sum to more than 1 (Satopaa et al. 2014):
#
#   log p = log base + sum of weight * (log p of the member - log base)
#
# where `base` has the classes' mean stated probabilities.

#' @export
kind_pooling.binary <- function(kind) {
  list(
    read = function(data, first) {
      if (is.matrix(data$x)) data$x[, aligned_classes(data, first), drop = FALSE] else data$x
    },
    learn = learn_class_pool, follow = follow_class_pool, combine = combine_classes,
    scale = " on the logits, which need not sum to 1"
  )
}

#' @export
kind_pooling.multiclass <- kind_pooling.binary

#' @export
kind_pooling.horizon <- function(kind) {
  utils::modifyList(kind_pooling.binary(kind), list(learn = function(members, data, all) {
    if (!is.null(all) && !is.null(why_unfollowed(data))) return(all)
    learn_class_pool(members, known_outcomes(data), all)
  }))
}

aligned_classes <- function(data, first) {
  if (!setequal(data$spec$classes, first$spec$classes)) {
    abort("The forecasts in `x` must have columns for the same classes.")
  }
  match(first$spec$classes, data$spec$classes)
}

# An exact 0, as from a forest's votes, stands for about half a vote in a thousand.
least_vote <- 5e-4

# Log probabilities, with a column for each class; for two, the event's is second.
class_logs <- function(x, input) {
  if (input == "score") return(pmax(conformity(x, input), -logit_limit))
  p <- conformity(x, input)
  pmax(log(replace(p, which(p == 0), least_vote)), -logit_limit)
}

# The pool's logits are `equal + features %*% (weights - 1 / K)`, with the classes' columns stacked.
# An absent member takes the mean of the others. The fewer are present, the nearer to 1 is the sum
# of their weights.
pool_design <- function(members, input, base = NULL) {
  logs <- lapply(members, class_logs, input)
  shape <- dim(logs[[1L]])
  features <- matrix(unlist(logs, use.names = FALSE), prod(shape), length(logs))
  equal <- rowMeans(features, na.rm = TRUE)
  absent <- which(is.na(features))
  share <- rowSums(is.na(features)) / max(length(logs) - 1, 1)
  features[absent] <- equal[(absent - 1) %% length(equal) + 1]
  design <- list(equal = equal, features = features, share = share, shape = shape)
  if (is.null(base)) design else with_base(design, base)
}

with_base <- function(design, base) {
  base <- log(pmax(base, 1e-12))
  base <- as.vector(slice(base, rep_len(seq_len(nrow(base)), design$shape[[1L]])))
  design$features <- design$features - base - design$share * (design$equal - base)
  design
}

design_chances <- function(design, logits = design$equal, log = FALSE) {
  logits <- matrix(logits, design$shape[[1L]], design$shape[[2L]])
  on_complete_rows(logits, function(x) softmax(relative_logits(NULL, x), log = log))
}

take_design <- function(design, rows) {
  cells <- rows + design$shape[[1L]] * rep(seq_len(design$shape[[2L]]) - 1, each = length(rows))
  list(
    equal = design$equal[cells], features = slice(design$features, cells),
    shape = c(length(rows), design$shape[[2L]])
  )
}

combine_classes <- function(members, model, spec) {
  design <- pool_design(members, spec$input, model[["base"]])
  changes <- model$weights - 1 / length(members)
  changes <- slice(changes, rep_len(seq_len(nrow(changes)), length(design$equal)))
  logits <- replace(design$equal + rowSums(design$features * changes), is.nan(design$equal), NA)
  pooled <- design_chances(design, logits, log = spec$input == "score")
  if (is.matrix(members[[1L]])) return(`colnames<-`(pooled, colnames(members[[1L]])))
  pooled[, 2L] - (spec$input == "score") * pooled[, 1L]
}

# The weighted log loss for the `changes` from equal weights; `y` has the outcomes' columns.
pool_loss <- function(changes, design, y, weights) {
  logs <- design_chances(design, design$equal + drop(design$features %*% changes), log = TRUE)
  p <- exp(logs)
  means <- rowsum(as.vector(p) * design$features, as.vector(row(p)))
  list(
    value = -sum(weights * true_class(logs, y)),
    gradient = -drop(crossprod(design$features, as.vector(weights * class_residuals(p, y)))),
    hessian = crossprod(sqrt(as.vector(weights * p)) * design$features) -
      crossprod(sqrt(weights) * means)
  )
}

# The weights' prior: each differs from the others by about `sd`, and their sum from 1 by `total`.
pool_precision <- function(count, sd = 0.5 / sqrt(count), total = 0.3) {
  (diag(count) - 1 / count) / sd^2 + 1 / total^2
}

class_columns <- function(data) {
  if (is.matrix(data$x)) data$y else data$y + 1L
}

learn_class_pool <- function(members, data, all) {
  count <- length(members)
  design <- pool_design(lapply(members, slice, data$row), data$spec$input)
  weights <- row_weights(at_effective_size(data))
  base <- all$base %||% drop(crossprod(weights / sum(weights), design_chances(design)))
  design <- with_base(design, t(base))
  data <- with_memory(data)
  # A sum other than 1 is a repair, and waits for as much evidence.
  total <- if (is.null(why_unrepaired(data))) 0.3 else 1e-4
  precision <- pool_precision(count, total = total) * if (is.null(all)) 1 else 10
  weights <- weights / dependence(kind_residuals(data), data)
  start <- (all$weights %||% rep(1 / count, count)) - 1 / count
  changes <- start
  free <- rep(TRUE, count)
  while (any(free)) {
    changes[free] <- newton(changes[free], function(theta) {
      changes[free] <- theta
      loss <- pool_loss(changes, design, class_columns(data), weights)
      loss <- penalise(loss, changes - start, precision)
      hessian <- loss$hessian[free, free, drop = FALSE]
      list(value = loss$value, gradient = loss$gradient[free], hessian = hessian)
    }, 1e-8)$theta
    if (min(changes) >= -1 / count) break
    free[[which.min(changes)]] <- FALSE
    changes[!free] <- -1 / count
  }
  list(weights = changes + 1 / count, base = base)
}

# Rows of one date share its shock, so they count for at most this many.
most_date_rows <- 25

# Online, the weights remember about this many rows' evidence.
pool_memory <- 2000

# A step of Newton's method whenever the known rows have grown by 2%, or by 2% of the memory.
follow_class_pool <- function(members, data) {
  count <- length(members)
  design <- pool_design(members, data$spec$input)
  groups <- row_groups(data)
  base <- running_shares(design_chances(design), groups, data$issued)
  design <- with_base(design, base)
  schedule <- online_schedule(data, list(data$y, design$equal[seq_along(groups)]))
  worth <- pmin(1, most_date_rows / schedule$date_rows) / schedule$overlap
  ends <- schedule$batch_end
  group <- groups[schedule$absorb[ends]]
  totals <- cumsum(worth[schedule$absorb])[ends]
  prior <- pool_precision(count)
  y <- class_columns(data)
  history <- matrix(0, length(ends) + 1L, count)
  for (batch in seq_along(ends)) {
    if (batch == 1L || group[[batch]] != group[[batch - 1L]]) {
      state <- list(changes = numeric(count), information = 0 * prior, seen = 0, done = batch - 1L)
    }
    waiting <- totals[[batch]] - sum(totals[state$done])
    if (waiting >= 0.02 * state$seen - 1e-6) {
      rows <- schedule$absorb[seq.int(sum(ends[state$done]) + 1L, ends[[batch]])]
      loss <- pool_loss(state$changes, take_design(design, rows), y[rows], worth[rows])
      state <- c(step_pool(state, loss, sum(worth[rows]), prior), done = batch)
    }
    history[batch + 1L, ] <- state$changes
  }
  list(weights = slice(history, last_batches(schedule, groups) + 1L) + 1 / count, base = base)
}

step_pool <- function(state, loss, added, prior) {
  kept <- exp(-added / pool_memory)
  information <- kept * state$information + loss$hessian
  # What is forgotten no longer holds the weights away from their prior.
  gradient <- loss$gradient + (1 - kept) * drop(prior %*% state$changes)
  step <- descent_step(gradient, information + prior)
  changes <- state$changes + step * min(1, 0.25 / max(abs(step)))
  list(
    changes = pmax(changes, -1 / length(changes)), information = information,
    seen = kept * state$seen + added
  )
}

# For each row, the mean of `chances` over its group's rows that were issued no later.
running_shares <- function(chances, groups, issued) {
  dates <- dense_ranks(list(groups, issued))
  runs <- groups[match(seq_len(max(dates)), dates)]
  sums <- .Call(ffi_running_sums, unname(rowsum(chances, dates)), runs, FALSE)
  slice(sums / rowSums(sums), dates)
}
