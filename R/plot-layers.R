# A plot is described once, as a list of panels, which plot-base.R and pkg-ggplot2.R both draw.
# A panel is a list of
#
#   layers   a named list of new_layer()s, from back to front. Panels of one plot use the same names
#   x, y     its axes: `limits` and `title`, and optionally `log`, ticks `at` with their `labels`,
#            and a `floor` below which there are no ticks
#   pens     from series_pens(), for the layers' `series`
#   legend   "top" for a strip of its own; otherwise the emptiest corner
#   title    optional: what it shows
#   name     optional: whose rows it shows
#   groups   optional: those rows' grouping columns, as a list of single values
#   rows     optional: the table that it shows, which becomes a ggplot's data

# `geom` and the columns that it reads, which are recycled:
#
#   "line", "point"     x, y              "band"            x, y, yend
#   "segment", "rect"   x, y, xend, yend  "text"            x, y, label
#   "hline", "vline"    y, or x           "diagonal"        none
#
# A column `series` picks each row's pen, and a line or band breaks where the column `run` changes.
# `style` overrides the pen with col, lty, lwd or pch, and may hold `cex`, a fill's `opacity`, a
# text's `adj`, and a band's `key` in the legend.
new_layer <- function(geom, ..., style = list()) {
  columns <- Filter(Negate(is.null), c(list(...), if (!"run" %in% ...names()) list(run = 1L)))
  rows <- max(lengths(columns)) * all(lengths(columns) > 0L)
  columns <- lapply(columns, function(column) column[rep_len(seq_along(column), rows)])
  list(geom = geom, data = list2DF(columns), style = style)
}

subset_layer <- function(layer, rows) {
  replace(layer, "data", list(layer$data[rows, , drop = FALSE]))
}

layer_runs <- function(layer) {
  paste(layer$data[["series"]], layer$data$run)
}

is_alone <- function(layer) {
  runs <- layer_runs(layer)
  !runs %in% runs[duplicated(runs)]
}

# A line, with points where it is `marked` or has nothing to join.
line_layers <- function(..., marked = FALSE, joined = TRUE, style = list()) {
  line <- new_layer("line", ..., style = style)
  alone <- is_alone(line) | !joined
  list(
    line = subset_layer(line, !alone),
    points = subset_layer(replace(line, "geom", "point"), marked | alone)
  )
}

# A band as far as it is known, with a bar where it has nothing to join.
band_layers <- function(x, y, yend, series = NULL, run = 1L, style = list()) {
  known <- !is.na(y + yend)
  band <- new_layer(
    "band", x = x, xend = x, y = y, yend = yend, series = series,
    run = paste(run, cumsum(!known)), style = style
  )
  band <- subset_layer(band, known)
  bars <- subset_layer(band, is_alone(band))
  bars[c("geom", "style")] <- list("segment", c(style[names(style) != "key"], lwd = 6))
  list(band = subset_layer(band, !is_alone(band)), lone = bars)
}

rule_layer <- function(geom, ...) {
  new_layer(geom, ..., style = list(col = "grey45"))
}

band_grey <- "grey82"

# Okabe and Ito's colours, which stay distinct with colour blindness, and a purple for their yellow.
series_colours <- c(
  "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#5D3A9B"
)

# A row for each series. Line types and symbols tell them apart in print too. Only those that are
# `listed` enter the legend, and `...` replaces columns.
series_pens <- function(labels, ..., listed = TRUE) {
  pens <- list(label = labels, col = series_colours, lty = 1:6, lwd = 2, pch = c(16:17, 15L, 18L))
  pens <- utils::modifyList(c(pens, listed = listed), list(...))
  list2DF(lapply(pens, rep_len, length(labels)))
}

# The panels, with the user's pens.
restyle <- function(panels, ..., col = NULL, lty = NULL, lwd = NULL, pch = NULL) {
  tryCatch(grDevices::col2rgb(col), error = function(error) {
    abort("`col` must hold colours, one for each curve: ", conditionMessage(error), ".")
  })
  given <- Filter(length, list(col = col, lty = lty, lwd = lwd, pch = pch))
  lapply(panels, function(panel) {
    panel$pens[names(given)] <- lapply(given, rep_len, nrow(panel$pens))
    panel
  })
}

# The pen that draws one `series` of a layer, or the whole of a layer that has none.
layer_pen <- function(layer, pens, series = NULL) {
  pen <- list(col = "black", lty = 1L, lwd = 1, pch = 16L, cex = 1, opacity = 1, adj = 0)
  if (length(series)) pen <- utils::modifyList(pen, as.list(pens[series, ]))
  utils::modifyList(pen, layer$style)
}

# The `key`, `col` and `opacity` of each band that the legend names.
band_keys <- function(layers, pens) {
  keyed <- Filter(function(layer) !is.null(layer$style[["key"]]) && nrow(layer$data), layers)
  lapply(unname(keyed), function(layer) {
    alone <- nrow(pens) == 1L && !is.null(layer$data[["series"]])
    layer_pen(layer, pens, if (alone) 1L)[c("key", "col", "opacity")]
  })
}

# Does a layer show the pens in the legend as this `geom`?
shows_pens <- function(layer, geom) {
  own <- geom == "point" && !is.null(layer$style[["pch"]])
  layer$geom == geom && length(layer$data[["series"]]) > 0L && !own
}

panel_title <- function(panel) {
  paste(c(panel[["name"]], panel[["title"]]), collapse = ": ")
}

# Is a part of the panels the same in all?
is_shared <- function(panels, part) {
  length(unique(lapply(panels, part))) == 1L
}

# Limits that hold `...`, or 0 and 1 if they are probabilities that pass a half.
from_zero <- function(...) {
  highest <- max(..., 1e-10, na.rm = TRUE)
  c(0, if (highest > 0.5) max(highest, 1) else highest)
}

time_ticks <- function(times) {
  if (any(abs(as.double(as.POSIXct(times))) > 1e12)) {
    abort("The dates run beyond the year 30,000. Were seconds or milliseconds read as days?")
  }
  pretty(times)
}

# The axis for a covariate of some `kind`. Its levels stand at 1, 2, ..., and have the `labels`.
covariate_axis <- function(limits, title, kind, labels) {
  at <- if (kind == "levels") seq_along(labels) else pretty(limits)
  if (kind == "numbers") labels <- format(at, trim = TRUE)
  if (kind %in% c("dates", "times")) {
    times <- time_ticks(.POSIXct(limits * seconds_a_day, "UTC"))
    at <- covariate_numbers(times)
    labels <- attr(times, "labels")
  }
  list(limits = limits, title = title, at = at, labels = labels)
}

# The `rows`, `name` and `groups` of a panel for each group of the result `x`, whose rows are
# `table`. A bare `by` is in `groups` under its variable's name too.
split_groups <- function(table, x, keys = attr(x, "groups")) {
  if (!length(keys)) return(list(list(rows = table)))
  index <- index_groups(table[keys])$index
  columns <- take_groups(table[keys], which(!duplicated(index)))
  named <- name_by_variable(columns, x)
  groups <- c(columns, setdiff_named(named, columns))
  names <- make.unique(group_titles(named), " ")
  Map(function(name, place) {
    rows <- table[index %in% unique(index)[[place]], setdiff(names(table), keys)]
    list(rows = rows, name = name, groups = lapply(groups, `[`, place))
  }, names, seq_along(names))
}
