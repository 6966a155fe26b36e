# Random choices, extreme numbers, junk, and damage to objects.

chance <- function(p) stats::runif(1L) < p

`%||%` <- function(x, default) if (is.null(x)) default else x # nolint: object_name_linter.

# One of the arguments; the others are never evaluated.
pick <- function(...) ...elt(sample.int(...length(), 1L))

pick_from <- function(x, n = 1L) x[sample.int(length(x), n, replace = TRUE)]

# Each of the named arguments, with probability `.p`.
some <- function(..., .p = 0.3) {
  kept <- list()
  for (i in which(stats::runif(...length()) < .p)) kept[...names()[[i]]] <- list(...elt(i))
  kept
}

row_count <- function() pick(0L, 1L, 2L, 3L, 5L, 12L, 12L, 30L, 30L, 30L, 80L)

# `x` with none, one, some or all of its values replaced by `extremes`.
spice <- function(x, extremes) {
  if (!length(x) || !chance(state$wildness)) return(x)
  state$extreme <- TRUE
  at <- sample.int(length(x), pick(1L, 1L, ceiling(length(x) / 3), length(x)))
  replace(x, at, pick_from(extremes, pick(1L, length(at))))
}

units_of_measure <- function() spice(1, c(1e-298, 1e-160, 1e-20, 1e20, 1e160, 1e298))

extreme_reals <- c(0, 5e-324, 1e-300, 1e-17, 1, 40, 1e8, 1e15, 1e155, 1e300) %o% c(-1, 1)
extreme_scales <- c(1e-300, 1e-160, 1e-17, 1e-8, 1e8, 1e160, 1e300)
extreme_shapes <- c(1e-8, 1e-3, 0.5, 1, 2, 1e3, 1e8, 1e15)
extreme_chances <- c(0, 5e-324, 1e-300, 1e-17, 0.5, 0.5 + 2^-53, 1 - 2^-53, 1)
extreme_doubles <- c(extreme_reals, c(-1, 1) * .Machine$double.xmax, 1e308, -1e308)

reals <- function(n) spice(stats::rnorm(n), extreme_reals)
scales <- function(n) spice(stats::rlnorm(n, 0, 0.4), extreme_scales)
shapes <- function(n) spice(stats::rlnorm(n, 1, 0.6), extreme_shapes)
chances <- function(n) spice(stats::runif(n), extreme_chances)
counts <- function(n) spice(stats::rpois(n, 6) + 0, c(0, 1, 1e6, 1e15))
with_missing <- function(x) if (chance(0.15)) spice(x, c(NA, NaN)) else x

frequencies <- function(n) {
  pick(
    spice(stats::rpois(n, 2) + 0, c(0, 1, 1e6, 1e15)),
    spice(stats::rexp(n), c(0, 5e-324, 1e-300, 1e-17, 1e15))
  )
}

group_ids <- function(n) with_missing(pick_from(seq_len(pick(1L, 2L, 8L, 30L)), n))

group_labels <- function(n) {
  labels <- pick_from(pick(1:2, c("a", "%s\n", ""), c(TRUE, FALSE), c(-1e308, 0.1, Inf), 1:9), n)
  pick(labels, factor(labels), data.frame(site = labels, side = pick_from(1:2, n)))
}

# No calls or symbols: R's own c() evaluates them before any method sees them.
junk_values <- list(
  NULL, NA, NA_real_, NA_integer_, NA_character_, NaN, Inf, -Inf, 1e308, -1e308, 5e-324, 0, -1, 1,
  0.5, 2L, 1e15, TRUE, c(TRUE, NA), c(0, 1), c(NA, 1, Inf), "", "a", "1,5", "%s%n", "\xff",
  c("a", "a"), numeric(), character(), logical(), list(), list(1, "a"), list(a = NULL),
  list(a = 1, b = list()), factor("a"), factor(NA), 1i, as.raw(1L), as.Date("2020-01-01"),
  as.POSIXlt("2020-01-01"), as.difftime(1, units = "days"), matrix(0.5, 2L, 2L), matrix(0, 0L, 3L),
  matrix(0, 3L, 0L), matrix("a", 2L, 2L), matrix(list(1), 2L, 2L), array(0.5, c(2L, 2L, 2L)),
  data.frame(), data.frame(a = 1:2, b = c("x", "y")), data.frame(a = I(list(1, 2))), table(1:2),
  identity, sum, emptyenv(), y ~ x, expression(1),
  predictive("norm"), predictive("pois", lambda = c(1, NA)), pit_values(c(0.2, NA))
)

junk <- function() junk_values[[sample.int(length(junk_values), 1L)]]

# `x` as it might be after a slip: the wrong length, shape or type, or with a bad value.
mangle <- function(x) {
  if (is.data.frame(x) && all(dim(x) > 0L)) return(mangle_table(x))
  plain <- c(!is.object(x), is.atomic(x), !is.raw(x), length(x) > 0L, length(dim(x)) <= 2L)
  if (!all(plain)) return(junk())
  bad <- pick(NA, NaN, Inf, -Inf, 1e308, -1e308, 5e-324, -1)
  pick(
    replace(x, sample.int(length(x), 1L), bad), replace(x, sample.int(length(x), 1L), bad),
    replace(x, TRUE, bad), x[-1L], x[0L], c(x, x), as.character(x), factor(x), as.list(x), t(x),
    data.frame(x), I(x), stats::ts(x), array(x), stats::setNames(x, rep(NA, length(x)))
  )
}

mangle_table <- function(x) {
  column <- sample.int(length(x), 1L)
  filled <- function(value) replace(x, column, list(rep(value, nrow(x))))
  pick(
    x[0L, , drop = FALSE], x[-column], x[c(NA, 1L), , drop = FALSE], x[1L, , drop = FALSE],
    filled(NA_real_), filled(Inf), filled("a"), replace(x, column, list(NULL))
  )
}

# An object of the same class, with one field or attribute, at any depth, changed or gone.
tamper <- function(x) {
  if (is.data.frame(x) || !is.object(x)) return(mangle(x))
  if (!inherits(x, c("predictive", "pit_values", "recalibration"))) return(x)
  bare <- unclass(x)
  if (is.list(bare)) {
    # A model, and the terms that find its columns, are R's own objects and have no checksum.
    own <- !names(bare) %in% c("model", "source")
    return(structure(c(damage(bare[own]), bare[!own]), class = class(x)))
  }
  fields <- attributes(bare)
  fields$names <- NULL
  attributes(bare) <- NULL
  if (length(fields) && chance(0.75)) {
    fields <- damage(fields)
  } else {
    bare <- pick(
      bare + 1, bare + 1i, Im(bare), -bare, bare * Inf, c(bare, 0.5), as.character(bare),
      as.list(bare)
    )
  }
  `attributes<-`(bare, c(fields, list(class = class(x))))
}

damage <- function(x) {
  if (!is.list(x) || is.object(x) || !length(x)) return(mangle(x))
  at <- sample.int(length(x), 1L)
  if (chance(0.1)) x[-at] else replace(x, at, list(if (chance(0.1)) junk() else damage(x[[at]])))
}
