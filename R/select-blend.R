# The model of "auto", for every kind of prediction: a blend.
#
#   members     each candidate's model, by its name. "none" is the raw prediction, and "pooled" the
#               blend that was fitted to all groups
#   weights     the members', which sum to 1
#   candidates  a data frame of the candidates' cross-validated scores, for summary()
#   validation  what the blend bought: see new_validation()
#   reason      a clause that says why the predictions were left alone, if they were
#
# A kind may add fields, and decides how the members' predictions are averaged.
new_blend <- function(members, weights = 1, ...) {
  c(list(members = members, weights = unname(weights)), Filter(Negate(is.null), list(...)))
}

no_gain <- "no repair did clearly better"
too_few_rows <- "too few rows to judge a repair"

is_left_alone <- function(blend) {
  identical(names(blend$members), "none")
}

# The candidates of the blend's members, from a named list.
member_candidates <- function(blend, candidates) {
  unknown <- setdiff(names(blend$members), names(candidates))
  if (length(unknown)) abort_unknown(unknown)
  candidates[names(blend$members)]
}

member_words <- c(
  t = "a plain spread", affine = "a shift and a stretch", spline = "a smooth curve",
  emos = "a regression on the forecast", idr = "isotonic regression", intercept = "a new level",
  platt = "logistic regression", platt_linear = "logistic regression on the risk",
  platt_ridge = "a cautious level and slope",
  temperature = "one slope", beta = "a slope for each tail", isotonic = "a rising line",
  vector = "a line for each class", matrix = "a linear map", matrix_light = "a freer linear map",
  intercept_slope = "a new level and slope", cox = "a new level, shape and slope"
)

describe_blend <- function(blend) {
  if (is_left_alone(blend)) {
    return(paste0("The predictions were left alone: ", blend[["reason"]] %||% no_gain, "."))
  }
  names <- names(blend$members)
  adjusted <- !is.null(blend$members[["pooled"]][["adjustment"]])
  pooled <- if (adjusted) "pooled fit with its own level and slope" else "pooled fit"
  parts <- sub("^pooled$", pooled, names)
  parts <- sub("^none$", "raw", parts)
  parts <- ifelse(is.na(member_words[names]), parts, paste0(parts, " (", member_words[names], ")"))
  if (length(parts) > 1L) {
    shown <- utils::head(order(-blend$weights), clamp(sum(blend$weights >= 0.05), 1L, 3L))
    shares <- sprintf("%.0f%% %s", 100 * blend$weights, parts)[shown]
    parts <- toString(c(shares, if (length(shown) < length(parts)) "..."))
  }
  reason <- blend[["reason"]]
  paste0("Used: ", parts, if (!is.null(reason)) paste0(", and no more: ", reason))
}

# The cross-validated `loss` and `coverage` of 90% intervals, each before and after the repair.
new_validation <- function(loss = c(NA, NA), coverage = c(NA, NA)) {
  stats::setNames(
    as.double(c(loss, coverage)),
    paste0("cv_", rep(c("loss", "coverage"), each = 2L), c("_before", "_after"))
  )
}

model_validation <- function(model) {
  if (is.list(model)) model[["validation"]]
}

# That of the fit to all rows; NA where it was not cross-validated.
fit_validation <- function(fit) {
  model_validation(if (is.null(fit$groups)) fit$models[[1L]] else fit$pooled) %||% new_validation()
}

# `loss` names the loss.
describe_validation <- function(blend, loss) {
  figures <- blend[["validation"]]
  if (is.null(figures)) return(character())
  changed <- !identical(figures[[1L]], figures[[2L]])
  show <- function(text) {
    if (changed) paste(text[[1L]], "before,", text[[2L]], "after") else text[[1L]]
  }
  c(
    paste0("Cross-validated ", loss, ": ", show(vapply(figures[1:2], format, "", digits = 3L))),
    if (!anyNA(figures[3:4])) {
      paste(
        "Cross-validated coverage of 90% intervals:", show(sprintf("%.0f%%", 100 * figures[3:4]))
      )
    }
  )
}

# The blend of the `candidates` that have weight, for a kind that averages coefficients and so keeps
# no model for each. `unchanged` names the member that makes no change.
weighted_members <- function(candidates, unchanged) {
  used <- candidates[candidates$weight > 0, ]
  names <- replace(used$method, used$method == "none", unchanged)
  new_blend(lapply(stats::setNames(nm = names), function(name) list()), used$weight)
}
