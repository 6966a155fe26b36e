# The one account of how much evidence the rows hold, and of what may be done with it.

# With fewer units, even all of them erring one way has a chance above 5%.
min_units <- 6L

# On fewer independent dates, a repair learns shocks that then pass.
min_repair_dates <- 12

# NULL, or a clause that says why the rows allow no test, interval or band.
why_untested <- function(data) {
  if (isTRUE(data$repeated)) return(repeated_outcomes_clause)
  shortage(data, "a test", min_units)
}

can_test <- function(data) {
  is.null(why_untested(data))
}

# NULL, or a clause that says why "auto" must leave the forecasts alone.
why_unrepaired <- function(data) {
  shortage(data, "a repair", min_repair_dates)
}

shortage <- function(data, job, dates) {
  clusters <- length(unique(data$cluster))
  if (clusters > 0L && clusters < min_units) {
    return(paste(job, "needs", min_units, "clusters, and the rows have", clusters))
  }
  if (is.null(data$issued) || effective_dates(data) >= dates) return(NULL)
  worth <- floor(effective_dates(data))
  if (isTRUE(data$undated)) {
    return(paste(
      job, "needs", dates, "independent runs of rows, and these err alike for so long that they",
      "are worth", worth
    ))
  }
  paste0(
    job, " needs ", dates, " independent dates, and these ", show_count(count_dates(data)),
    " are worth ", worth, ", given how long their outcomes take and their errors last"
  )
}

repeated_outcomes_clause <- paste(
  "each outcome occurs in several rows, as in a table of several models, horizons or resamples,",
  "and nothing says which rows belong together"
)

dependence_advice <- paste(
  "Give `issued` and `known` for forecasts through time, or `cluster` for rows that belong",
  "together."
)

# `data` with the dependence that its rows show and nobody declared: see design-undeclared.R.
with_undeclared <- function(data) {
  data$cluster <- data$cluster %||% repeated_cases(data)
  if (is.null(data$cluster %||% data$issued %||% data$folds) && outcomes_repeat(data)) {
    return(c(data, list(repeated = TRUE)))
  }
  runs <- alike_runs(data)
  if (is.null(runs)) return(data)
  c(data, list(issued = runs, known = runs + 1, undated = TRUE))
}

warn_undeclared <- function(data) {
  if (!isTRUE(data$undated)) return(invisible())
  warn(
    "Neighbouring rows err alike, as forecasts through time do, so their order is taken for time. ",
    dependence_advice, " If the table is only sorted, shuffle its rows."
  )
}

# `data` as "auto" must see it. Then ask why_unrepaired().
with_repair_evidence <- function(data) {
  data <- with_undeclared(data)
  if (isTRUE(data$repeated)) {
    abort(
      "In `y`, ", repeated_outcomes_clause, ". A repair would take them for new evidence. ",
      dependence_advice, " If they are independent, give `cluster = seq_along(y)`."
    )
  }
  warn_undeclared(data)
  with_memory(data)
}
