# The storage of PITs: probabilities that also keep their tails and intervals.

# `z` and `upper` are the PITs on the normal scale, if they came from there.
new_pits <- function(u, z = NULL, upper = NULL) {
  structure(u, z = z, upper = upper, class = "pit_values")
}

pits_from_z <- function(pits) {
  u <- stats::pnorm(pits$z)
  new_pits(if (is.null(pits$upper)) u else (u + stats::pnorm(pits$upper)) / 2, pits$z, pits$upper)
}

check_pit_storage <- function(x) {
  matches <- function(z) is.null(z) || (is.double(z) && !is.object(z) && length(z) == length(x))
  if (!is.double(x) || !matches(attr(x, "z")) || !matches(attr(x, "upper"))) abort_parted_pits()
  invisible(x)
}

abort_parted_pits <- function() {
  abort(
    "PITs have been damaged: a tool reordered, joined or changed them and left their tails ",
    "behind, as data.table does. Make them after that step, or use `[`, `rbind()` or dplyr."
  )
}

check_pits <- function(x) {
  check_pit_storage(x)
  if (!scores_match(x)) abort_parted_pits()
  check_unit_interval(unclass(x), "x")
  invisible(x)
}

scores_match <- function(x) {
  is.null(attr(x, "z")) || .Call(ffi_scores_match, x, attr(x, "z"), attr(x, "upper"))
}

# A list of `z` and, if any PIT is an interval, `upper`.
pit_scores <- function(x) {
  z <- attr(x, "z") %||% stats::qnorm(x)
  attributes(z) <- NULL
  list(z = z, upper = attr(x, "upper"))
}

forecast_pits <- function(x, y) {
  upper <- over_forecasts(x, form_z, y)
  z <- if (any(has_trait(x, "atoms"))) over_forecasts(x, form_z, y, left = TRUE) else upper
  list(z = z, upper = if (!identical(z, upper)) upper)
}

as_pits <- function(x) {
  if (inherits(x, "pit_values")) return(check_pit_storage(x))
  new_pits(check_unit_interval(as_numbers(x, "x"), "x"))
}
