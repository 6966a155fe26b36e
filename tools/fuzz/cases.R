# Ordinary data, on which answers can be checked.
#
# A case has its `task`, and `rows`: the arguments that have a value for each row. `options` are the
# other arguments. `id` says which original row each is, and `unit` is the outcome's.

source(file.path("tests", "testthat", "helper-distributions.R"))

# The case with its forecasts and outcomes, which its `seed` makes the same in any `unit`.
in_unit_of <- function(case, unit) {
  force(unit)
  saved <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", saved, globalenv()))
  set.seed(case$seed)
  rows <- switch(case$task,
    distribution = distribution_rows(case$n, unit),
    binary = classifier_rows(case$n, 2L),
    multiclass = classifier_rows(case$n, pick(3L, 4L)),
    censored_rows(case$n, unit, case$task)
  )
  case$rows[c("x", "y")] <- rows[c("x", "y")]
  case$unit <- rows$unit %||% 1
  if (case$task == "horizon") case$options$horizon <- 0.6 * unit
  case
}

distribution_rows <- function(n, unit) {
  example <- pick_from(get("example_forms")(n, unit))[[1L]]
  x <- example$x
  y <- example$y
  if (example$counts) return(list(x = x, y = y, unit = 1))
  pick(
    list(x = x, y = y, unit = unit), list(x = x, y = y, unit = unit),
    list(x = x, y = y, unit = unit), list(x = -x, y = -y, unit = unit),
    list(x = unit * exp(x / (8 * unit)), y = unit * exp(y / (8 * unit)), unit = unit),
    list(x = predictive("point", location = stats::median(x)), y = y, unit = unit)
  )
}

classifier_rows <- function(n, classes) {
  logits <- matrix(stats::rnorm(n * classes, sd = 1.5), n)
  p <- exp(logits) / rowSums(exp(logits))
  colnames(p) <- letters[seq_len(classes)]
  y <- factor(colnames(p)[max.col(logits / 2 - log(stats::rexp(n * classes)))], colnames(p))
  if (classes > 2L) return(list(x = p, y = y))
  list(x = pick(p[, "b"], two_digits(p[, "b"])), y = y)
}

# Rounded probabilities tie.
two_digits <- function(p) pmin(pmax(round(p, 2L), 0.01), 0.99)

pick_task <- function(censored = TRUE) {
  pick_from(c("distribution", "distribution", "binary", "multiclass", if (censored) censored_tasks))
}

censored_tasks <- c("survival", "horizon")

ordinary_case <- function(task = pick_task()) {
  n <- pick(60L, 150L)
  options <- if (task == "binary") list(event = "b") else list()
  case <- list(task = task, id = seq_len(n), n = n, rows = list(), options = options)
  in_unit_of(c(case, seed = sample.int(1e6, 1L)), 1)
}

with_groups <- function(case) {
  case$rows$by <- factor(pick_from(c("north", "south"), case$n))
  case
}

with_weights <- function(case) {
  type <- pick("frequency", "sampling")
  case$rows$weights <- if (type == "frequency") pick_from(1:3, case$n) else stats::rlnorm(case$n)
  case$options$weight_type <- type
  case
}

with_clusters <- function(case) {
  case$rows$cluster <- factor(pick_from(1:25, case$n))
  case
}

with_dates <- function(case) {
  case$rows$issued <- pick_from(1:50, case$n)
  case$rows$known <- case$rows$issued + pick(1, 2)
  case
}

# Each of the functions in `...` is applied to the case, or not.
perhaps <- function(case, ...) {
  Reduce(function(case, extend) if (chance(0.25)) extend(case) else case, list(...), case)
}

take <- function(x, rows) if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]

case_rows <- function(case, rows) {
  case$rows <- lapply(case$rows, take, rows)
  case$id <- case$id[rows]
  case
}

# `x`, which has a row for each of the case's, in the order of the original rows.
in_original_order <- function(x, case) take(x, match(seq_len(case$n), case$id))
