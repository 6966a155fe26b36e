#' A fitted map as a lookup table
#'
#' Turns a binary classifier's fit, or a map of PITs, into a short table of straight pieces. A
#' database, Spark or any language can then score rows with a join, and no R.
#'
#' An input `x` falls in exactly one piece of its group, the one with `x_min <= x < x_max`. Its
#' recalibrated value is
#'
#' ```
#' y_min + (y_max - y_min) * ((x - x_min) / (x_max - x_min))
#' ```
#'
#' The tolerance holds for every input, rounding aside, and not only on a sample: each map is
#' monotone, so its values at two points bound it between them. The table is monotone too, and
#' equals [predict()][predict.recalibration()] at probabilities of exactly 0 and 1. The tolerance
#' is absolute, so choose one well below the smallest probability that matters to you.
#'
#' The end pieces are flat, and reach to -1e307 and 1e307. So a probability outside \[0, 1\], which
#' `predict()` refuses, gets the value at the nearer end. Pieces can be very narrow where a map
#' steps: store the columns as doubles, or as text with 17 digits.
#'
#' @param object A `recalibration`, from [recalibrate()]: any fit to a binary classifier, or a fit
#'   to distributions that maps their PITs. Fits to a matrix of classes, and those that use
#'   `"emos"`, `"idr"` or covariates, have no table.
#' @param ... Must be empty.
#' @param tolerance A number from 1e-6 to 0.1: the most that the table may differ from `predict()`.
#'   A smooth map's table is ten times as long at a hundredth of the tolerance. The time taken is
#'   in proportion to the number of groups over the tolerance.
#' @return A data frame with a row for each piece, in order: the fit's group columns, if any, then
#'   `x_min`, `x_max`, and the values there, `y_min` and `y_max`. Where a map falls, `y_min` is the
#'   larger. For `"conformal"`, whose PITs are intervals, the values are their midpoints.
#' @seealso `vignette("scale")`, for fitting and scoring in a database.
#' @examples
#' set.seed(1)
#' p <- runif(2000)
#' fit <- recalibrate(p, rbinom(2000, 1, p^2))
#' pieces <- recalibration_table(fit, tolerance = 0.01)
#' pieces
#'
#' x <- c(0, 0.3, 0.8, 1)
#' looked_up <- with(
#'   pieces[findInterval(x, pieces$x_min), ],
#'   y_min + (y_max - y_min) * ((x - x_min) / (x_max - x_min))
#' )
#' cbind(x, looked_up, predicted = predict(fit, x))
#' @export
recalibration_table <- function(object, ..., tolerance = 1e-4) {
  check_no_dots(...)
  object <- check_fit(object)
  if (!is_number(tolerance) || tolerance < 1e-6 || tolerance > 0.1) {
    abort("`tolerance` must be one number from 1e-6 to 0.1.")
  }
  as_input <- kind_traits(object$task)$table_input
  if (is.null(as_input) || !is_map_fit(object)) {
    abort(
      "`object` has no table: its result depends on more than one number, such as every class's ",
      "probability or a forecast's centre and spread. Score new rows with `predict()`, in chunks ",
      "if they are many. A fit to the `pit_values()` always has a table."
    )
  }
  apply_model <- fit_method(object)$apply
  pieces_of <- function(model) {
    map <- function(x) as.double(apply_model(model, as_input(x)))
    straight_pieces(map, identical(object$spec$input, "score"), tolerance[[1L]])
  }
  shared <- vapply(object$models, is.null, NA)
  tables <- rep(list(if (any(shared)) pieces_of(object$pooled)), length(shared))
  tables[!shared] <- lapply_with_progress(fit_models(object, which(!shared)), pieces_of)
  stack_groups(tables, object$groups)
}

# The outer limit of the end pieces. The difference of any two inputs within it is finite.
table_limit <- 1e307

# The pieces for a monotone `map` of probabilities, or of `scores` of any size.
straight_pieces <- function(map, scores, tolerance) {
  sizes <- 2^seq(-1072, if (scores) 1016 else 0, by = 8)
  x <- if (scores) c(-table_limit, -rev(sizes), 0, sizes, table_limit) else c(0, sizes)
  y <- map(x)
  direction <- if (y[[length(y)]] < y[[1L]]) -1 else 1
  # A quarter of the tolerance goes to what the map might do between the grid's points.
  step <- tolerance / 4
  grid <- refine_grid(function(x) direction * map(x), x, direction * y, step)
  if (scores) grid <- trim_tails(grid, step)
  last <- length(grid$x)
  # A cell that holds a single double, as at a step, ends at the value that it starts with.
  top <- ifelse(has_inside(grid$x[-last], grid$x[-1L]), grid$y[-1L], grid$y[-last])
  breaks <- chord_breaks(grid$x, grid$y, top, tolerance * (1 - 1e-6))
  list(
    x_min = c(-table_limit, grid$x[breaks]), x_max = c(grid$x[breaks], table_limit),
    y_min = direction * grid$y[c(1L, breaks)],
    y_max = direction * c(grid$y[[1L]], top[breaks[-1L] - 1L], grid$y[[last]])
  )
}

# Is there a double between each `from` and `to`?
has_inside <- function(from, to) {
  middle <- (from + to) / 2
  from < middle & middle < to
}

# Halves the cells of a grid until `map` rises by at most `step` in each, or it cannot be halved.
refine_grid <- function(map, x, y, step) {
  last <- length(x)
  cells <- list(from = x[-last], to = x[-1L], low = y[-last], high = y[-1L])
  points <- list(list(x = x, y = y))
  while (length(cells$from)) {
    rise <- abs(cells$high - cells$low)
    open <- rise > step & has_inside(cells$from, cells$to)
    # Flat cells are implied by their neighbours, and a step leaves dozens of them.
    done <- lapply(cells, `[`, which(!open & rise > 0))
    points <- c(points, list(list(x = c(done$from, done$to), y = c(done$low, done$high))))
    cells <- lapply(cells, `[`, which(open))
    middle <- (cells$from + cells$to) / 2
    value <- map(middle)
    cells <- list(
      from = c(cells$from, middle), to = c(middle, cells$to),
      low = c(cells$low, value), high = c(value, cells$high)
    )
  }
  points <- stack_tables(points)
  sorted <- order(points$x, method = "radix")
  sorted <- sorted[c(TRUE, diff(points$x[sorted]) > 0)]
  # Rounding can leave a map falling by a last digit.
  list(x = points$x[sorted], y = cummax(points$y[sorted]))
}

# Leaves to the flat end pieces the tails in which the map stays within `step` of its limits.
trim_tails <- function(grid, step) {
  last <- length(grid$x)
  from <- max(sum(grid$y <= grid$y[[1L]] + step), 2L)
  to <- min(sum(grid$y < grid$y[[last]] - step) + 1L, last - 1L)
  lapply(grid, `[`, if (from <= to) from:to else clamp(which(grid$x == 0), to, from))
}

# The points of the grid at which pieces start, and its last. In the cell from x[i] to x[i + 1] the
# map lies between y[i] and top[i]. Each piece is the longest chord that is within `tolerance` of
# every such box. Slopes are compared as logarithms, since x spans 600 orders of magnitude.
chord_breaks <- function(x, y, top, tolerance) {
  last <- length(x)
  is_break <- seq_len(last) == 1L
  at <- 1L
  reach <- 16L
  while (at < last) {
    cells <- at:min(at + reach, last - 1L)
    log_run <- log(x[cells + 1L] - x[[at]])
    rise <- top[cells] - y[[at]]
    least <- cummax(log(pmax.int(rise - tolerance, 0)) - c(0, log_run[-length(cells)]))
    most <- cummin(log(y[cells] - y[[at]] + tolerance) - log_run)
    if (at + reach < last - 1L && least[[length(cells)]] <= most[[length(cells)]]) {
      reach <- 2L * reach
      next
    }
    slope <- log(rise) - log_run
    taken <- max(which(least <= slope & slope <= most))
    at <- at + taken
    is_break[[at]] <- TRUE
    reach <- 2L * taken + 16L
  }
  which(is_break)
}
