# What a pool or an online repair did in each row, read off its forms.

#' @rdname predictive_pool
#' @importFrom stats weights
#' @export
weights.predictive <- function(object, ...) {
  check_no_dots(...)
  found <- gather_columns(check_predictive(object, "object"), pool_weight_columns)
  if (!ncol(found)) abort("`object` holds no pool of several forecasts, so it has no weights.")
  replace(found, is.na(found) & !is.na(object), 0)
}

pool_weight_columns <- function(form, rows) {
  members <- form$spec[["members"]]
  if (!is.null(members)) return(`colnames<-`(slice(form$data$weights, rows), members))
  if (length(form$parts)) pool_weight_columns(form$parts[[1L]], rows)
}

# A matrix with the named columns that `fn(form, rows)` gives in any block, and NA elsewhere.
gather_columns <- function(x, fn) {
  pieces <- lapply(forecast_pieces(x), function(piece) {
    list(at = piece$at, values = fn(piece$form, piece$rows))
  })
  names <- unique(unlist(lapply(pieces, function(piece) colnames(piece$values))))
  found <- matrix(NA_real_, length(x), length(names), dimnames = list(names(x), names))
  for (piece in pieces) found[piece$at, match(colnames(piece$values), names)] <- piece$values
  found
}

#' @rdname predictive_pool
#' @export
coef.predictive <- function(object, ...) {
  check_no_dots(...)
  repair <- gather_columns(check_predictive(object, "object"), online_columns)
  pooled <- ncol(gather_columns(object, pool_weight_columns)) > 0L
  if (!ncol(repair) && !pooled) {
    abort(
      "`object` holds forecasts that were neither pooled nor repaired online, so it has no ",
      "coefficients. See `quantile()` and `mean()`, or `coef()` of a fit."
    )
  }
  unchanged <- c(shift = 0, stretch = 1, regression = 0)[colnames(repair)][col(repair)]
  open <- is.na(repair) & !is.na(object)
  repair[open] <- unchanged[open]
  shares <- if (pooled) weights.predictive(object)
  if (pooled) colnames(shares) <- paste0("weight_", colnames(shares))
  as.data.frame(cbind(repair, shares))
}

online_columns <- function(form, rows) {
  inner <- if (length(form$parts) && is.null(form$spec[["members"]])) {
    online_columns(form$parts[[1L]], rows)
  }
  if (!is_online(form)) return(inner)
  if (form$kind == "blend") return(cbind(inner, regression = form$data$weights[rows, 2L]))
  if (!is.null(form$data[["new"]])) return(cbind(regression = rep(1, length(rows))))
  old <- slice(form$data$old, rows)
  # The maps that widen and track have more knots, and lie outside the repair's.
  if (ncol(old) > 2L) return(inner)
  cbind(shift = rowMeans(old), stretch = (old[, 2L] - old[, 1L]) / diff(form$spec$map$new))
}
