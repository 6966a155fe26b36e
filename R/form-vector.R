# The storage of a forecast vector.
#
# Its attribute `blocks` is a list of forms, whose rows are numbered on from one to the next. Each
# element is NA or a code: the number of its row, with check digits taken from that number and the
# blocks' fingerprint. A tool that slices the codes and keeps the attributes therefore gets the
# right forecasts, and one that averages them, or joins two vectors' codes under one set of
# attributes, is caught.
#
# A code is the imaginary part of a complex number whose real part is Inf. Compiled code that
# ignores classes then refuses it, having no order for it, or gives a result that no one could take
# for an answer. A list or text would do that too, but costs an R object for each forecast.

new_predictive <- function(blocks, positions) {
  seal <- fingerprint(blocks)
  codes <- .Call(ffi_encode_positions, as.integer(positions), seal)
  attributes(codes) <- list(
    blocks = blocks, seal = seal, format = storage_format, class = "predictive"
  )
  codes
}

# `form` holds the rows that are not `missing`.
predictive_from_form <- function(form, missing) {
  if (!any(missing)) {
    size <- form_size(form)
    return(new_predictive(if (size) list(form) else list(), seq_len(size)))
  }
  positions <- replace(cumsum(!missing), missing, NA)
  new_predictive(if (all(missing)) list() else list(form), positions)
}

forecast_blocks <- function(x) {
  check_format(attr(x, "format"), "x")
  blocks <- attr(x, "blocks")
  if (!is.list(blocks) || !is_number(attr(x, "seal"))) abort_damaged()
  blocks
}

check_predictive <- function(x, arg) {
  if (missing(x) || !inherits(x, "predictive")) {
    abort(
      "`", arg, "` must be a vector of forecasts", if (!missing(x)) paste(", not", show_type(x)),
      ". Make one with `as_predictive()`, `predictive()`, `predictive_quantiles()` or ",
      "`predictive_draws()`."
    )
  }
  if (!identical(fingerprint(forecast_blocks(x)), attr(x, "seal"))) abort_damaged()
  invisible(x)
}

# A subset is sealed afresh, so the old seal is checked first, unless that would make a loop over
# the elements of a long vector quadratic.
check_seal_if_cheap <- function(x, taken = 0L) {
  if (8 * taken >= length(x) || utils::object.size(attr(x, "blocks")) < 1e5) {
    check_predictive(x, "x")
  }
}

block_sizes <- function(blocks) {
  vapply(blocks, form_size, 1L)
}

forecast_positions <- function(x, codes = x) {
  size <- sum(block_sizes(forecast_blocks(x)))
  positions <- .Call(ffi_code_positions, codes, attr(x, "seal"), size) %||% abort(
    "A forecast vector was joined or changed by a tool that dropped its parameters. ",
    "Join forecasts with `c()`, `rbind()` or `dplyr::bind_rows()`, and take their `mean()` or ",
    "`quantile()` before summing or averaging by group."
  )
  if (isTRUE(positions)) seq_along(codes) else positions
}

# For each block that `positions` use: its `form`, the `rows` of it, and where they are (`at`).
split_positions <- function(blocks, positions) {
  if (length(blocks) == 1L && length(positions) && !anyNA(positions)) {
    return(list(list(form = blocks[[1L]], rows = positions, at = seq_along(positions))))
  }
  starts <- cumsum(c(0L, block_sizes(blocks)))
  at <- rows_by_index(findInterval(positions, starts, left.open = TRUE), length(blocks))
  lapply(which(lengths(at) > 0L), function(b) {
    list(form = blocks[[b]], rows = positions[at[[b]]] - starts[[b]], at = at[[b]])
  })
}

forecast_pieces <- function(x) {
  split_positions(forecast_blocks(x), forecast_positions(x))
}

# `fn(form, rows, values)` over the forecasts in `x`, paired with `values`; either may have length
# 1. Rows that are missing in either give NA.
over_forecasts <- function(x, fn, values, ...) {
  positions <- forecast_positions(x)
  if (length(positions) == 1L) positions <- rep(positions, length(values))
  if (length(values) == 1L) values <- rep(values, length(positions))
  if (anyNA(values)) positions[is.na(values)] <- NA
  pieces <- split_positions(forecast_blocks(x), positions)
  if (length(pieces) == 1L && length(pieces[[1L]]$at) == length(positions)) {
    return(fn(pieces[[1L]]$form, pieces[[1L]]$rows, values, ...))
  }
  result <- rep(NA_real_, length(positions))
  for (piece in pieces) result[piece$at] <- fn(piece$form, piece$rows, values[piece$at], ...)
  result
}

# The forecasts with each block replaced by `fn(form)`, which must keep its rows.
update_forms <- function(x, fn) {
  updated <- new_predictive(lapply(forecast_blocks(x), fn), forecast_positions(x))
  `names<-`(updated, names(x))
}

has_trait <- function(x, trait) {
  vapply(forecast_blocks(x), function(form) form_traits(form)[[trait]], NA)
}

# The vector of `positions` among `blocks`, in its one canonical storage: blocks of the same shape
# joined, unused rows dropped, and the rest in order of first use.
compact_forecasts <- function(blocks, positions) {
  used <- unique(positions[!is.na(positions)])
  pieces <- split_positions(blocks, used)
  pieces <- pieces[order(vapply(pieces, function(piece) piece$at[[1L]], 1L))]
  shapes <- match_identical(lapply(pieces, function(piece) slice_form(piece$form, integer())))
  joined <- lapply(unname(split(pieces, shapes)), function(alike) {
    form <- bind_forms(lapply(alike, function(piece) slice_form(piece$form, piece$rows)))
    at <- unlist(lapply(alike, `[[`, "at"))
    list(form = if (is.unsorted(at)) slice_form(form, order(at)) else form, at = sort(at))
  })
  stored <- used[unlist(lapply(joined, `[[`, "at"))]
  new_predictive(lapply(joined, `[[`, "form"), match(positions, stored))
}

# For each element of a list, the first that is identical to it.
match_identical <- function(x) {
  first <- seq_along(x)
  if (length(x) < 2L) return(first)
  keys <- vapply(x, fingerprint, 1)
  open <- first
  while (length(open)) {
    first[open] <- open[match(keys[open], keys[open])]
    open <- open[!vapply(open, function(i) identical(x[[i]], x[[first[[i]]]]), NA)]
  }
  first
}

# The forecasts with the given (subsetted) codes of `x`.
forecasts_at <- function(x, codes) {
  check_seal_if_cheap(x, length(codes))
  `names<-`(compact_forecasts(forecast_blocks(x), forecast_positions(x, codes)), names(codes))
}

# A hash of each forecast, equal for equal forecasts in any vector.
forecast_keys <- function(x) {
  check_predictive(x, "x")
  keys <- rep(NA_complex_, length(x))
  for (piece in forecast_pieces(x)) {
    # R's format 2 writes equal values alike, however it holds them.
    shape <- serialize(slice_form(piece$form, integer()), NULL, version = 2L)
    values <- as.double(unlist(form_columns(slice_form(piece$form, piece$rows))))
    keys[piece$at] <- .Call(ffi_hash_rows, matrix(values, length(piece$at)), shape)
  }
  keys
}
