# "auto" for classifiers: the rows that its candidates are compared on.

auto_classifier_method <- function(fit, apply, leave, fit_groups, ...) {
  auto_method(fit, apply, leave, fit_groups, attach_pooled_blend, "log loss", ...)
}

leave_binary <- function(data, reason) {
  new_blend(list(none = list()), input = data$spec$input, reason = reason)
}

leave_multiclass <- function(data, reason) {
  new_blend(list(none = keep_input(data)), reason = reason)
}

fit_binary_auto <- function(data, folds = 5L) {
  classes <- tally_classes(data)
  if (runs_wrong_way(data, classes)) warn_reversed()
  link <- fit_link(data, TRUE, c(min(classes$low), max(classes$high)))
  data <- fence_scores(data, classes)$data
  data$by <- NULL
  model <- list(link = link)
  if (is_sampled(data)) model$odds <- sampling_odds(data)
  c(model, blend_binary(as_sampled_logits(data, model), method_candidates("binary"), folds))
}

# Where one class was sampled more, a few heavy rows of the other would decide a weighted fit. So
# the fit is to the odds among the sampled rows, by Bayes' rule, and predictions are shifted back.
as_sampled_logits <- function(data, model) {
  data$x <- link_logits(model$link, data$x)
  if (is.null(model[["odds"]])) return(data)
  data$x <- data$x + log(model$odds)
  data$weights <- data$weights * ifelse(data$y == 1, model$odds, 1)
  at_effective_size(data, each_group = TRUE)
}

# The candidates see logits, in bins that are too fine to matter.
blend_binary <- function(data, candidates, folds) {
  bin <- rank_bins(data, spline_bins, fine_ends = TRUE)
  rows <- table_rows(bin_table(data, bin))
  line <- function() fit_platt(rows, TRUE, tally_classes(rows))
  discount <- dependence(data$y - apply_logistic(line(), data$x), data)
  # Bins mix the rows, so rows that must stay whole or together get their folds first.
  if (is_sampled(data) || !is.null(block_folds(data, folds))) {
    data <- assign_folds(data, folds, strata = data$y)
  }
  prepare <- function(rows) c(with_classes(rows), list(discount = discount))
  choice <- weigh_candidates(
    if (is.null(data$folds)) rows else rows_by_fold(data, bin), candidates, folds,
    chance = function(p, y) abs(1 - y - p), prepare = prepare, discount = discount,
    # On few rows, a second deal of the folds steadies the weights.
    repeats = if (is.null(data$folds) && total_weight(data) < 500) 2L else 1L
  )
  fit_members(prepare(rows), candidates, choice)
}

with_classes <- function(rows) {
  c(rows, list(classes = tally_classes(rows)))
}

rows_by_fold <- function(data, bin) {
  bins <- max(bin)
  table <- bin_table(data, bin + bins * (label_ids(data$folds) - 1L))
  rows <- table_rows(table)
  table$mean <- (table$bin - 1L) %/% bins
  c(rows, list(folds = table_rows(table)$x))
}

apply_binary_blend <- function(blend, z) {
  pooled <- list(apply = apply_adjusted_binary)
  apply_members(blend, c(method_candidates("binary"), list(pooled = pooled)), z)
}

apply_binary_auto <- function(model, x) {
  if (!is.null(model[["input"]])) return(apply_unchanged(model, x))
  z <- link_logits(model$link, x)
  if (is.null(model[["odds"]])) return(apply_binary_blend(model, z))
  inside_unit(shift_odds(apply_binary_blend(model, z + log(model$odds)), 1 / model$odds))
}

# Cross-validation uses at most this many of the matrix's cells, or else 2,000 rows.
auto_cells <- 1e6

fit_multiclass_auto <- function(data, folds = 5L) {
  data$by <- NULL
  whole <- with_temperature(data)
  if (whole$tempered$reversed) warn_reversed_columns()
  blend_multiclass(whole, method_candidates("multiclass"), folds)
}

with_temperature <- function(data) {
  data$tempered <- fit_softmax_slope(data, TRUE)
  data
}

blend_multiclass <- function(whole, candidates, folds) {
  k <- ncol(whole$x)
  candidates <- Filter(function(candidate) k <= (candidate[["most_classes"]] %||% Inf), candidates)
  sample <- thin_rows(whole[names(whole) != "tempered"], max(auto_cells %/% k, 2000))
  sample <- at_effective_size(sample)
  discount <- dependence(
    class_residuals(apply_softmax_temperature(whole$tempered, sample$x), sample$y), sample
  )
  prepare <- function(rows) with_each_class(with_temperature(rows))
  choice <- weigh_candidates(sample, candidates, folds, true_class, prepare, discount)
  fit_members(with_each_class(whole), candidates, choice)
}

apply_multiclass_auto <- function(model, x) {
  pooled <- list(apply = apply_adjusted_multiclass)
  apply_members(model, c(method_candidates("multiclass"), list(pooled = pooled)), x)
}
