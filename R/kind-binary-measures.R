# The measures by which a risk model is validated (Van Calster et al. 2019), with their intervals.

# For binary rows: the report's `row`, `intervals` and `findings`.
risk_measures <- function(data, threshold = NULL) {
  stated <- as_probabilities(data)
  bin <- rank_bins(data, smooth_bins, fine_ends = TRUE)
  classes <- tally_classes(data)
  rates <- c(classes$weight[[2L]] / sum(classes$weight), weighted_mean(stated$x, data$weights))
  cells <- merge_alike(stated, bin)
  intervals <- c(
    list(oe_ratio = ratio_interval(cells$y, cells$x, cells)),
    logistic_intervals(data, bin, classes),
    smooth_intervals(stated, bin),
    list(auc = auc_interval(data, cells, classes), scaled_brier = scaled_brier_interval(stated)),
    if (!is.null(threshold)) {
      list(net_benefit = benefit_interval(stated, check_threshold(threshold)))
    }
  )
  counts <- list(events = row_count(data) * rates[[1L]], expected = row_count(data) * rates[[2L]])
  if (!is_sampled(data)) counts$events <- classes$weight[[2L]]
  row <- c(counts, lapply(intervals, `[[`, "estimate"))
  findings <- list(
    finding("events", intervals$oe_ratio, 1), finding("slope", intervals$slope, 1),
    finding("distance", intervals$ici, 0, unit = min(rates[[1L]], 1 - rates[[1L]]))
  )
  labels <- c(net_benefit = sprintf("Net benefit at %.13g%%", 100 * threshold))
  list(row = row, intervals = intervals, findings = findings, labels = labels)
}

# The rows, each with its `bin`. Independent rows that share an outcome and a narrow bin have all
# but the same influence, so for standard errors they become one row with a frequency weight.
merge_alike <- function(data, bin) {
  if (is_sampled(data) || !is.null(data$cluster) || !is.null(data$issued)) {
    return(c(data, list(bin = bin)))
  }
  cells <- tally(data, bin)
  used <- which(cells$weight > 0)
  list(
    x = cells$mean[used], y = 1L - used %% 2L, weights = cells$weight[used],
    bin = (used + 1L) %/% 2L
  )
}

# `citl`, and the `intercept` and `slope` of the logistic regression on the logit, where they exist.
logistic_intervals <- function(data, bin, classes) {
  none <- interval(NA, no_error)
  intervals <- list(citl = none, intercept = none, slope = none)
  if (any(classes$weight == 0)) return(intervals)
  problem <- logistic_problem(data, FALSE, classes)
  rows <- merge_alike(replace(data, "x", list(link_logits(problem$link, data$x))), bin)
  offset <- list(
    link = problem$link, centre = 0, scale = 1, theta = c(problem$base - problem$centre, 1)
  )
  intervals$citl <- citl_interval(solve_logistic(offset, problem, 1L)$theta[[1L]], rows)
  if (min(classes$low) < max(classes$high) && !is_separable(classes, "platt", data$spec$input)) {
    line <- logistic_coefficients(straight_logistic(problem, monotone = FALSE))
    intervals[c("intercept", "slope")] <- line_intervals(line, rows)
  }
  intervals
}

# `rows$x` holds logits, here and below.
citl_interval <- function(citl, rows) {
  fitted <- stats::plogis(citl + rows$x)
  information <- weighted_mean(fitted * (1 - fitted), rows$weights)
  interval(citl, mean_error((rows$y - fitted) / information, rows))
}

line_intervals <- function(line, rows) {
  fitted <- stats::plogis(line[[1L]] + line[[2L]] * rows$x)
  variance <- fitted * (1 - fitted)
  information <- weighted_mean(variance, rows$weights)
  centre <- weighted_mean(variance * rows$x, rows$weights) / information
  centred <- rows$x - centre
  slope <- centred / weighted_mean(variance * centred^2, rows$weights)
  Map(function(estimate, pull) {
    error <- mean_error((rows$y - fitted) * pull, rows)
    # A line passes close to a few events, so their residuals understate its error.
    own <- sqrt(weighted_mean(variance * pull^2, rows$weights) / total_weight(rows))
    if (!is_sampled(rows)) error$se <- max(error$se, own)
    interval(estimate, error)
  }, unname(line), list(1 / information - centre * slope, slope))
}

# A row's influence is the share of the other class that it outranks (DeLong et al. 1988).
auc_interval <- function(data, rows, classes) {
  if (any(classes$weight == 0)) return(interval(NA, no_error))
  auc <- area_under_roc(data)
  shares <- matrix(tally(rows, rows$bin)$weight, 2L) / classes$weight
  below <- function(share) cumsum(share) - share / 2
  influence <- (rbind(1 - below(shares[2L, ]), below(shares[1L, ])) - auc) *
    sum(classes$weight) / classes$weight
  interval(auc, mean_error(influence[2L * rows$bin - 1L + rows$y], rows), "logit")
}
