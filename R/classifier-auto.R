# "auto" for classifiers: the candidates, and the rows that they are compared on.
# Saved fits find each candidate's `apply` by its name, so a name never changes its meaning.

fit_binary_auto <- function(data, folds = 5L) {
  classes <- tally_classes(data)
  if (runs_wrong_way(data, classes)) warn_reversed()
  link <- fit_link(data, TRUE, c(min(classes$low), max(classes$high)))
  data$x <- link_logits(link, data$x)
  model <- c(list(link = link), blend_binary(data, binary_candidates(), folds))
  if (!is.null(data$by)) model$spread <- binary_group_spread(data, model)
  model
}

# The candidates see logits, in bins that are too fine to matter.
blend_binary <- function(data, candidates, folds) {
  bin <- rank_bins(data, spline_bins, fine_ends = TRUE)
  rows <- table_rows(bin_table(data, bin))
  with_classes <- function(rows) c(rows, list(classes = tally_classes(rows)))
  table <- weigh_candidates(
    if (is.null(data$folds)) rows else rows_by_fold(data, bin), candidates, folds,
    chance = function(p, y) abs(1 - y - p), prepare = with_classes,
    repeats = if (total_weight(data) < 500) 2L else 1L
  )
  fit_members(with_classes(rows), candidates, table)
}

rows_by_fold <- function(data, bin) {
  bins <- max(bin)
  table <- bin_table(data, bin + bins * (label_ids(data$folds) - 1L))
  rows <- table_rows(table)
  table$mean <- (table$bin - 1L) %/% bins
  c(rows, list(folds = table_rows(table)$x))
}

binary_candidates <- function() {
  named <- function(fit, apply, ...) {
    candidate(function(rows) fit(rows, TRUE, rows$classes, ...), apply)
  }
  linear <- function(rows) {
    rows$x <- stats::plogis(rows$x)
    fit_platt(rows, TRUE, tally_classes(rows), monotone = TRUE)
  }
  list(
    none = candidate(function(rows) list(), function(model, z) stats::plogis(z), 8),
    temperature = named(fit_binary_temperature, apply_logistic),
    platt = named(fit_platt, apply_logistic, monotone = TRUE),
    platt_linear = candidate(linear, function(model, z) apply_logistic(model, stats::plogis(z))),
    beta = named(fit_beta, apply_logistic),
    spline = named(fit_binary_spline, apply_binary_spline),
    isotonic = named(fit_binary_isotonic, apply_binary_isotonic)
  )
}

apply_binary_blend <- function(blend, z) {
  pooled <- list(apply = apply_adjusted_binary)
  apply_members(blend, c(binary_candidates(), list(pooled = pooled)), z)
}

apply_binary_auto <- function(model, x) {
  apply_binary_blend(model, link_logits(model$link, x))
}

# Cross-validation uses at most this many of the matrix's cells, or else 2,000 rows.
auto_cells <- 1e6

fit_multiclass_auto <- function(data, folds = 5L) {
  whole <- with_temperature(data)
  if (whole$tempered$reversed) warn_reversed_columns()
  model <- blend_multiclass(whole, multiclass_candidates(), folds)
  if (!is.null(data$by)) model$spread <- multiclass_group_spread(data, model)
  model
}

with_temperature <- function(data) {
  data$tempered <- fit_softmax_slope(data, TRUE)
  data
}

blend_multiclass <- function(whole, candidates, folds) {
  k <- ncol(whole$x)
  if (k > 40L) candidates <- candidates[!startsWith(names(candidates), "matrix")]
  if (k > max_matrix_classes) candidates[c("spline", "beta", "isotonic")] <- NULL
  sample <- thin_rows(whole[names(whole) != "tempered"], max(auto_cells %/% k, 2000))
  table <- weigh_candidates(sample, candidates, folds, true_class, with_temperature)
  fit_members(whole, candidates, table)
}

multiclass_candidates <- function() {
  scaling <- function(full, penalty) {
    candidate(function(data) fit_scaling(data, data$tempered, full, penalty, 1e9), apply_scaling)
  }
  each_class <- function(name) {
    candidate(
      function(data) {
        model <- data$tempered[c("link", "slope")]
        data$x <- softmax(data$tempered$logits, model$slope)
        data$spec$input <- "prob"
        c(model, list(models = lapply(fit_each_class(data, name, TRUE), `[[`, "model")))
      },
      function(model, x) {
        p <- apply_softmax_temperature(model, x)
        apply_each_class(model$models, p, binary_methods()[[name]]$apply)
      }
    )
  }
  list(
    none = candidate(keep_input, apply_unchanged, 8),
    temperature = candidate(
      function(data) data$tempered[c("link", "slope")], apply_softmax_temperature, 4
    ),
    vector = scaling(FALSE, 1),
    matrix = scaling(TRUE, 1),
    matrix_light = scaling(TRUE, 0.05),
    spline = each_class("spline"),
    beta = each_class("beta"),
    isotonic = each_class("isotonic")
  )
}

apply_multiclass_auto <- function(model, x) {
  candidates <- c(multiclass_candidates(), list(pooled = list(apply = apply_adjusted_multiclass)))
  on_complete_rows(x, function(x) apply_members(model, candidates, x))
}
