# Fits that were saved in earlier formats.

migrate_fit <- function(fit) {
  if (fit$format == 1L) {
    fit$sketches <- stack_sketches(fit$sketches)
    fit$models <- lapply(lapply(fit$models, migrate_blend_1), migrate_adjustment_1)
    fit["pooled"] <- list(migrate_blend_1(fit$pooled))
  }
  fit$models <- lapply(fit$models, migrate_blend_2, if (is.null(fit$groups)) "none" else "pooled")
  fit["pooled"] <- list(migrate_blend_2(fit$pooled, "none"))
  unclass(new_fit(fit))
}

# A blend had a flag in place of its reason, and one of survival curves had only its candidates.
# `unchanged` names the member that makes no change.
migrate_blend_2 <- function(model, unchanged) {
  if (!is.list(model)) return(model)
  if (isTRUE(model[["too_few"]])) model$reason <- too_few_rows
  if (is.null(model[["candidates"]]) || !is.null(model[["members"]])) return(model)
  c(weighted_members(model$candidates, unchanged), model)
}

# "auto" for distributions held its parts side by side. The names in `used` go with `weights`, if
# any. A map `then` follows the blend.
migrate_blend_1 <- function(model) {
  used <- model[["used"]]
  if (is.null(used)) return(model)
  members <- lapply(stats::setNames(nm = used), function(name) {
    if (name == "none") list() else model[if (name %in% names(model)) name else "map"]
  })
  kept <- model[intersect(c("then", "too_few", "candidates"), names(model))]
  c(list(members = members, weights = unname(model[["weights"]] %||% 1)), kept)
}

# A classifier's group held a copy of the pooled blend beside its adjustment.
migrate_adjustment_1 <- function(model) {
  pooled <- model[["members"]][["pooled"]]
  if (is.null(pooled[["blend"]])) return(model)
  numbers <- if (is.null(pooled$adjustment)) {
    c(pooled$bias, pooled$slopes)
  } else {
    slope <- pooled$adjustment$theta[[2L]] / pooled$adjustment$scale
    c(pooled$adjustment$theta[[1L]] - slope * pooled$adjustment$centre, slope)
  }
  model$members$pooled <- list(adjustment = t(numbers))
  model
}
