# Forecasts and PITs as columns in the tidyverse, which slices and joins a proxy of each vector.
# vctrs writes into a proxy's columns in place, so each must be a copy, which c() makes.

# Every row points to one environment with the vector's blocks. Environments compare by address,
# so rows that came from many vectors are quickly told apart again.
#' @exportS3Method vctrs::vec_proxy
vec_proxy.predictive <- function(x, ...) {
  check_seal_if_cheap(x)
  source <- list2env(list(blocks = forecast_blocks(x)), parent = emptyenv())
  vctrs::new_data_frame(list(
    source = rep(list(source), length(x)), position = forecast_positions(x), name = proxy_names(x)
  ))
}

#' @exportS3Method vctrs::vec_restore
vec_restore.predictive <- function(x, to, ...) {
  # vctrs makes several empty vectors for each one that it joins.
  if (!length(x$position)) return(no_forecasts())
  ids <- vctrs::vec_group_id(x$source)
  blocks <- lapply(x$source[!duplicated(ids)], `[[`, "blocks")
  starts <- cumsum(c(0L, vapply(blocks, function(forms) sum(block_sizes(forms)), 1L)))
  restore_names(compact_forecasts(as.list(do.call(c, blocks)), x$position + starts[ids]), x$name)
}

proxy_names <- function(x) {
  c(names(x) %||% rep(NA_character_, length(x)))
}

restore_names <- function(x, names) {
  if (all(is.na(names))) x else stats::setNames(x, replace(names, is.na(names), ""))
}

#' @exportS3Method vctrs::vec_proxy_equal
vec_proxy_equal.predictive <- function(x, ...) {
  keys <- forecast_keys(x)
  vctrs::new_data_frame(list(high = Re(keys), low = Im(keys)))
}

# Grouping and joining need some order, and the median's is the least surprising.
#' @exportS3Method vctrs::vec_proxy_order
vec_proxy_order.predictive <- function(x, ...) {
  vctrs::new_data_frame(list(median = qpredictive(0.5, x), key = vec_proxy_equal.predictive(x)))
}

#' @exportS3Method vctrs::vec_proxy_compare
vec_proxy_compare.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @exportS3Method vctrs::vec_ptype2
vec_ptype2.predictive.predictive <- function(x, y, ...) {
  no_forecasts()
}

#' @exportS3Method vctrs::vec_cast
vec_cast.predictive.predictive <- function(x, to, ...) {
  x
}

#' @exportS3Method vctrs::vec_ptype_abbr
vec_ptype_abbr.predictive <- function(x, ...) {
  "pred"
}

#' @exportS3Method pillar::pillar_shaft
pillar_shaft.predictive <- function(x, ...) {
  pillar::new_pillar_shaft_simple(replace(format(x), is.na(x), NA), min_width = 12L)
}

#' @exportS3Method vctrs::vec_proxy
vec_proxy.pit_values <- function(x, ...) {
  check_pit_storage(x)
  column <- function(field) c(attr(x, field) %||% rep(NA_real_, length(x)))
  vctrs::new_data_frame(list(
    u = as.double(x), z = column("z"), upper = column("upper"), name = proxy_names(x)
  ))
}

#' @exportS3Method vctrs::vec_restore
vec_restore.pit_values <- function(x, to, ...) {
  fill <- function(known, others) if (!all(is.na(known))) ifelse(is.na(known), others, known)
  z <- fill(x$z, stats::qnorm(x$u))
  restore_names(new_pits(x$u, z, fill(x$upper, z)), x$name)
}

# PITs that both round to 1 still differ on the normal scale.
#' @exportS3Method vctrs::vec_proxy_equal
vec_proxy_equal.pit_values <- function(x, ...) {
  pits <- pit_scores(check_pits(x))
  vctrs::new_data_frame(list(u = as.double(x), z = pits$z, upper = pits$upper %||% pits$z))
}

#' @exportS3Method vctrs::vec_proxy_compare
vec_proxy_compare.pit_values <- function(x, ...) {
  vec_proxy_equal.pit_values(x)
}

#' @exportS3Method vctrs::vec_ptype2
vec_ptype2.pit_values.pit_values <- function(x, y, ...) {
  new_pits(double())
}

#' @exportS3Method vctrs::vec_cast
vec_cast.pit_values.pit_values <- function(x, to, ...) {
  x
}

# As in c(), numbers that join PITs are PITs; the other way would lose intervals and tails.
#' @exportS3Method vctrs::vec_ptype2
vec_ptype2.pit_values.double <- function(x, y, ...) {
  new_pits(double())
}

#' @exportS3Method vctrs::vec_ptype2
vec_ptype2.double.pit_values <- function(x, y, ...) {
  new_pits(double())
}

#' @exportS3Method vctrs::vec_cast
vec_cast.pit_values.double <- function(x, to, ...) {
  pit_values(x)
}

#' @exportS3Method vctrs::vec_cast
vec_cast.double.pit_values <- function(x, to, ...) {
  plain_numbers(x)
}

#' @exportS3Method vctrs::vec_ptype_abbr
vec_ptype_abbr.pit_values <- function(x, ...) {
  "pit"
}

#' @exportS3Method pillar::pillar_shaft
pillar_shaft.pit_values <- function(x, ...) {
  pillar::new_pillar_shaft_simple(replace(format(x, digits = 3L), is.na(x), NA), align = "right")
}
