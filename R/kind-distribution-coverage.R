# calibration_curve(type = "coverage"): stated against observed coverage of central intervals.

coverage_curve <- function(data, points) {
  design <- test_design(data, points)
  # Half percents are needed for the 95% interval.
  on_default_grid <- is.null(points) && identical(design$levels, even_levels(100L))
  if (on_default_grid) design <- test_design(data, 200L)
  design <- coverage_design(design, central_pairs(design))
  c(list(predicted = design$levels, observed = design$observed), calibration_band(design))
}

# Thinned levels of draws mirror each other only this nearly.
central_tolerance <- 0.01

# The places `low` and `high` of the levels that bound each central interval, the narrowest first.
central_pairs <- function(design) {
  levels <- design$levels
  nearest <- vapply(levels, function(level) which.min(abs(levels + level - 1)), 1L)
  low <- rev(which(
    levels < levels[nearest] & nearest[nearest] == seq_along(levels) &
      abs(levels + levels[nearest] - 1) < central_tolerance - 1e-9 & levels[nearest] < 1 &
      abs(design$totals / design$totals[nearest] - 1) < 1e-9
  ))
  if (!length(low)) {
    abort(
      "`type = \"coverage\"` needs levels that bound a central interval, such as 0.05 and 0.95, ",
      "but those here are ", show_values(levels), ". Give `points = 200` to interpolate."
    )
  }
  list(low = low, high = nearest[low])
}

# A test_design() whose levels are coverages. An interval's gap is that of the PITs at its upper
# level plus that of their mirror image at its lower one, so each part enters twice.
coverage_design <- function(design, pairs) {
  between <- function(x) x[pairs$high] - x[pairs$low]
  side <- function(part, ends, mirrored) {
    slots <- which(ends %in% part$slots)
    levels <- part$levels[match(ends[slots], part$slots)]
    pits <- if (mirrored) mirror_pits(part$pits) else part$pits
    list(
      rows = part$rows, pits = pits, levels = if (mirrored) 1 - levels else levels, slots = slots
    )
  }
  parts <- c(
    lapply(design$parts, side, pairs$high, FALSE), lapply(design$parts, side, pairs$low, TRUE)
  )
  design$parts <- Filter(function(part) length(part$slots) > 0L, parts)
  if (!is.null(design$covariance)) {
    contrast <- diag(length(design$levels))
    contrast <- contrast[, pairs$high, drop = FALSE] - contrast[, pairs$low, drop = FALSE]
    design$covariance <- crossprod(contrast, design$covariance %*% contrast)
  }
  design$levels <- round(between(design$levels), 12L)
  design$observed <- clamp(between(design$observed), 0, 1)
  design$totals <- design$totals[pairs$high]
  design
}

mirror_pits <- function(pits) {
  pits <- with_scores(pits)
  mirrored <- list(x = pits$z, z = -(pits$upper %||% pits$z), weights = pits$weights)
  mirrored$upper <- if (!is.null(pits$upper)) -pits$z
  mirrored
}
