# The rows' weights, and their kind. `data$weighting` is
#
#   NULL          for frequencies, or no weights
#   "sampling"    for weights whose scale means nothing: declared so, or not whole
#   "undeclared"  for whole weights that may be either. They act as frequencies where the kind makes
#                 no difference, and everything else calls check_weight_type()

weight_types <- c("frequency", "sampling")

read_weights <- function(about, n) {
  weights <- drop_to_vector(about[["weights"]])
  type <- about$weight_type
  if (!is.null(type)) type <- check_choice(type, weight_types, "weight_type")
  if (is.null(weights)) return(NULL)
  classed <- inherits(weights, paste0("hardhat_", c("frequency", "importance"), "_weights"), TRUE)
  if (any(classed > 0L)) {
    type <- type %||% weight_types[classed > 0L]
    weights <- unclass(weights)
  }
  list(weights = check_weights(weights, n), weighting = type %||% "undeclared")
}

check_weights <- function(weights, n, other = "x") {
  weights <- as_numbers(weights, "weights")
  check_same_rows(length(weights), n, "weights", other)
  scan <- scan_numbers(weights)
  if (scan$min < 0 || scan$max > 1e15) {
    refuse_values(weights, weights < 0 | weights > 1e15, "weights", "between 0 and 1e15")
  }
  weights
}

# Decides the weights' kind and scale, once the rows that are left out have gone.
settle_weights <- function(data) {
  if (is.null(data$weights)) return(data)
  type <- data$weighting
  counts <- is_whole(data$weights) & data$weights > 0.5
  if (type == "frequency") {
    refuse_values(
      data$weights, !counts, "weights", "whole, as frequencies",
      "For survey, case-control or decay weights, use `weight_type = \"sampling\"`."
    )
  }
  if (type == "sampling" || !all(counts)) {
    # A weight that underflowed to 0 would leave a row with no bin.
    data$weights <- pmax.int(data$weights / max(data$weights), 1e-150)
    data$weights <- data$weights / mean(data$weights)
    data$weighting <- "sampling"
  } else if (type == "frequency" || max(data$weights) < 1.5) {
    data$weighting <- NULL
  }
  data
}

check_weight_type <- function(data) {
  if (identical(data$weighting, "undeclared")) {
    abort(
      "`weights` holds whole numbers, which may mean two things. If each counts identical rows, ",
      "give `weight_type = \"frequency\"`. For survey, case-control or importance weights, give ",
      "`weight_type = \"sampling\"`."
    )
  }
}

row_weights <- function(data) {
  data$weights %||% rep(1, NROW(data$x))
}

total_weight <- function(data) {
  if (is.null(data$weights)) as.double(NROW(data$x)) else sum(data$weights)
}

has_whole_weights <- function(data) {
  is.null(data$weights) || all(is_whole(data$weights))
}

is_sampled <- function(data) {
  identical(data$weighting, "sampling")
}

# The `n` that users see: rows for sampling weights, and otherwise the total weight.
row_count <- function(data) {
  if (is_sampled(data)) as.double(NROW(data$x)) else total_weight(data)
}

group_counts <- function(data) {
  if (is.null(data$by)) return(row_count(data))
  if (is_sampled(data)) data$weights <- NULL
  group_weights(data)
}

group_weights <- function(data) {
  if (is.null(data$by)) return(total_weight(data))
  if (is.null(data$weights)) return(as.double(tabulate(data$by, nrow(data$spec$groups))))
  drop(group_sums(data$weights, data))
}

# The number of independent rows of weight 1 that would give as precise a mean (Kish 1965).
effective_size <- function(data) {
  if (is_sampled(data)) sum(data$weights)^2 / sum(data$weights^2) else total_weight(data)
}

# Scales sampling weights so that a weighted likelihood holds as much evidence as the rows do, and
# priors and penalties keep their meaning; with `each_group`, in every group. A row counts by the
# variance of its residual: where light rows hold the rare outcome, Kish's size is far too small.
at_effective_size <- function(data, each_group = FALSE) {
  if (!is_sampled(data)) return(data)
  rows <- if (each_group) data else data["x"]
  variance <- data$weights * kind_residual_variance(data)
  sums <- group_sums(cbind(variance, data$weights * variance), rows)
  scales <- sums[, 1L] / pmax(sums[, 2L], 1e-300) / (data$spec[["imputations"]] %||% 1)
  data$weights <- data$weights * scales[row_groups(rows)]
  data
}
