# Which covariates matter to a local repair, and how: in words and in plots.

# The rows that a covariate's effect is averaged over.
profile_rows <- 60L

# For each term, the `effects` at each of its values with the other covariates as they come (partial
# dependence), and the `shares` of the rows there. `interactions` is the standard deviation of what
# those leave unexplained.
effect_profiles <- function(local, places, weights) {
  few <- typical_rows(local$terms, places, weights, profile_rows)
  few$weights <- few$weights / sum(few$weights)
  many <- typical_rows(local$terms, places, weights, 2000L)
  terms <- lapply(seq_along(local$terms), function(j) {
    basis <- term_basis(local$terms[[j]], many$places[, j])
    value <- rep(seq_len(ncol(basis)), each = nrow(few$places))
    moved <- few$places[rep(seq_len(nrow(few$places)), ncol(basis)), , drop = FALSE]
    moved[, j] <- value
    effects <- unname(rowsum(few$weights * local_effects(local, moved), value))
    shares <- drop(crossprod(many$weights, basis)) / sum(many$weights)
    list(effects = centre_columns(effects, shares), shares = shares, by_row = basis %*% effects)
  })
  rest <- local_effects(local, many$places) - Reduce(`+`, lapply(terms, `[[`, "by_row"))
  list(
    terms = lapply(terms, `[`, c("effects", "shares")), interactions = column_sds(
      rest, many$weights
    )
  )
}

# The regression's effects as users read them: for distributions, a shift in standard deviations of
# the residuals and the log of a factor on the width; for classifiers, the log of one on the odds.
effect_units <- function(local) {
  if (ncol(local$coefficients) == 1L) return(c(odds = local$weight))
  c(shift = 1 / logistic_sd, width = 1) * local$weight
}

# An effect with a smaller standard deviation changes a score by about a thousandth.
least_effect <- 0.05

max_effects_shown <- 6L

# The terms that matter, the largest first, each with its `effects` and their `sizes`.
notable_terms <- function(local) {
  units <- effect_units(local)
  terms <- Map(function(term, profile) {
    effects <- profile$effects * rep(units, each = nrow(profile$effects))
    colnames(effects) <- names(units)
    c(term, list(effects = effects, sizes = column_sds(effects, profile$shares)))
  }, local$terms, local$profiles$terms)
  sizes <- vapply(terms, function(term) max(term$sizes), 1)
  terms[order(-sizes)[seq_len(sum(sizes >= least_effect))]]
}

value_labels <- function(term) {
  labels <- format_covariate(term$values, term$kind)
  encodeString(replace(labels, is.na(labels), "(other)"))
}

# "width x0.52 at 18 to x1.9 at 94": the two extremes, in the covariate's order.
describe_effect <- function(effect, term) {
  values <- term$effects[, effect]
  ends <- sort(c(which.min(values), which.max(values)))
  extremes <- values[ends]
  shown <- if (effect == "shift") sprintf("%+.2f sd", extremes) else sprintf("x%.2f", exp(extremes))
  paste(effect, paste(shown, "at", value_labels(term)[ends], collapse = " to "))
}

describe_local <- function(local) {
  terms <- notable_terms(local)
  shown <- utils::head(terms, max_effects_shown)
  lines <- lapply(shown, function(term) {
    effects <- names(which(sort(term$sizes, decreasing = TRUE) >= least_effect))
    vapply(effects, describe_effect, "", term)
  })
  names <- rep(encodeString(vapply(shown, `[[`, "", "name")), lengths(lines))
  others <- vapply(terms[-seq_along(shown)], `[[`, "", "name")
  interacts <- any(local$profiles$interactions * effect_units(local) >= 2 * least_effect)
  if (!length(terms) && !interacts) return("No covariate has much effect.")
  c(
    "The repair varies with, from most to least:",
    sprintf("  %s  %s", format(replace(names, duplicated(names), "")), unlist(lines)),
    if (length(others)) paste("  and less with", toString(encodeString(others), 60L)),
    if (interacts) "  and with combinations of covariates"
  )
}

describe_local_choice <- function(model) {
  local <- model[["local"]]
  if (is.null(local)) return(unname(unused_covariate_lines[model[["local_unused"]]]))
  use <- if (local$stacked) {
    paste0("Then: \"local\"", if (local$weight < 1) ", at half strength")
  } else if (local$weight < 1) {
    "With covariates: 50% that, 50% \"local\""
  } else {
    "With covariates: \"local\" in place of that"
  }
  c(use, describe_local(local))
}

unused_covariate_lines <- c(
  rows = "The covariates are not used: too few rows.",
  fit = "The covariates are not used: they or the outcomes vary too little.",
  gain = "The covariates are not used: a local repair did not do clearly better."
)
