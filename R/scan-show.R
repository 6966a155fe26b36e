# Printing and plotting a scan. Its attribute `details` has an element for each row, found by the
# row's key, so that the table may be sorted or subsetted.

scan_columns <- c("covariate", "where", "n", "fault", "p_value")

# The columns that say which forecast and group a row is about.
scan_labels <- function(x) {
  as.list(x)[intersect(c("forecast", attr(x, "groups")), names(x))]
}

scan_keys <- function(x) {
  group_names(c(scan_labels(x), list(x$covariate)))
}

# NULL if the table has lost what they need.
scan_details <- function(x) {
  details <- attr(x, "details")
  at <- if (all(scan_columns %in% names(x))) match(scan_keys(x), names(details))
  if (length(at) && !anyNA(at)) details[at]
}

scan_level <- 0.05

# "age 71 to 94: too narrow"
scan_titles <- function(x) {
  labels <- scan_labels(x)
  prefix <- if (length(labels)) paste0("[", group_names(labels), "] ")
  encodeString(paste0(prefix, x$covariate, " ", x$where, ": ", x$fault))
}

#' @export
print.calibration_scan <- function(x, ...) {
  details <- scan_details(x)
  if (is.null(details)) return(NextMethod())
  flagged <- which(x$p_value <= scan_level)
  shown <- utils::head(flagged, 10L)
  others <- encodeString(setdiff(x$covariate[!is.na(x$p_value)], x$covariate[flagged]))
  unsearched <- encodeString(setdiff(x$covariate, x$covariate[!is.na(x$p_value)]))
  listed <- function(label, names) {
    if (length(names)) strwrap(paste(label, toString(names)), exdent = 2L)
  }
  findings <- sprintf(
    "  %s (%s, p = %.3f)\n    %s", scan_titles(x)[shown], vapply(x$n[shown], count_of, "", "row"),
    x$p_value[shown], vapply(details[shown], describe_scan_cells, "")
  )
  writeLines(c(
    if (length(flagged)) {
      "The predictions are more off here than elsewhere (p allows for the search):"
    } else {
      "No range or level is clearly more off than the rest."
    },
    findings,
    if (length(flagged) > length(shown)) {
      paste("  and", length(flagged) - length(shown), "more: see as.data.frame()")
    },
    listed("Nothing stands out in:", others), listed("No groups to compare in:", unsearched),
    if (identical(attr(x, "task"), "binary")) {
      wrap_lines(exdent = 0L, paste(
        "Rows are compared among those with like predictions, so a covariate that drives the",
        "predictions can hide a fault. Check it with `by` in calibration_report()."
      ))
    }
  ))
  invisible(x)
}

describe_scan_cells <- function(details) {
  percents <- function(rows) {
    means <- vapply(rows[c("observed", "stated")], weighted_mean, 1, rows$weight)
    sprintf("%.2g%%", 100 * means)
  }
  here <- percents(details$cells[details$cells$inside, ])
  rest <- percents(details$cells[!details$cells$inside, ])
  text <- sprintf(
    "%s: %s here (stated %s), %s elsewhere (%s)", details$measure, here[[1L]], here[[2L]],
    rest[[1L]], rest[[2L]]
  )
  gsub("1e+02%", "100%", text, fixed = TRUE)
}

#' Plot a scan
#'
#' A panel for each covariate shows what was observed along it, beside what the predictions stated.
#' The range or level where they are most off is shaded. What is drawn depends on the fault: the
#' coverage of 90% intervals if they are too narrow or too wide, the share of outcomes above the
#' median if they are too low or too high, and for a classifier the rate of events.
#'
#' @param x,object A [calibration_scan()], or some of its rows.
#' @param which A character vector: the covariates to draw. By default the first six with a
#'   `p_value` of at most 0.05, or failing that the first.
#' @param ... For `plot()`, graphical parameters for [plot.default()]. Empty for `autoplot()`.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' model <- lm(stations ~ mag + depth, quakes[1:400, ])
#' new <- quakes[401:1000, ]
#' scan <- calibration_scan(as_predictive(model, new), new$stations, new[c("mag", "depth")])
#' plot(scan, which = c("mag", "depth"))
#' @export
plot.calibration_scan <- function(x, which = NULL, ...) {
  panels <- scan_panels(x, which, "x")
  draw_panels(length(panels), function(panel) draw_scan_panel(panels[[panel]], panel == 1L, ...))
  invisible(x)
}

# The details of the rows to draw, with their cells at `x`, and the `shaded` range.
scan_panels <- function(x, which, arg) {
  details <- scan_details(x)
  searched <- if (!is.null(details)) which(!is.na(x$p_value))
  if (!length(searched)) {
    abort(
      "`", arg, "` must be a result of `calibration_scan()`, with its columns and a searched row."
    )
  }
  rows <- if (is.null(which)) {
    worst <- searched[order(x$p_value[searched])]
    utils::head(worst, clamp(sum(x$p_value[searched] <= scan_level), 1L, 6L))
  } else {
    covariates <- x$covariate[searched]
    searched[covariates %in% check_choices(which, unique(covariates), "which")]
  }
  Map(function(panel, title, name) {
    at <- if (panel$kind == "levels") seq_along(panel$cells$at) else panel$cells$at
    gaps <- diff(at)
    edges <- c(at[[1L]] - gaps[[1L]] / 2, at + c(gaps, gaps[[length(gaps)]]) / 2)
    shaded <- edges[range(which(panel$cells$inside)) + 0:1]
    c(panel, list(title = title, name = name, x = at, limits = range(edges), shaded = shaded))
  }, details[rows], sprintf("%s (p = %.3f)", scan_titles(x), x$p_value)[rows], x$covariate[rows])
}

wrap_title <- function(title) {
  paste(strwrap(title, 40L), collapse = "\n")
}

draw_scan_panel <- function(panel, legend, ...) {
  values <- as.matrix(panel$cells[c("observed", "stated")])
  open_panel(list(
    xlim = panel$limits, ylim = range(values) + c(0, 0.25) * diff(range(values)), xaxt = "n",
    main = wrap_title(panel$title), xlab = panel$name, ylab = panel$measure
  ), ...)
  draw_covariate_axis(panel$kind, panel$cells$at)
  area <- graphics::par("usr")
  graphics::rect(
    panel$shaded[[1L]], area[[3L]], panel$shaded[[2L]], area[[4L]], col = band_colour, border = NA
  )
  graphics::box()
  graphics::matlines(
    panel$x, values, type = if (panel$kind == "levels") "p" else "o", col = series_colour(1:2),
    lty = series_line(1:2), lwd = 2, pch = c(16L, 3L)
  )
  if (legend) draw_legend(c("Observed", "Stated"), where = "top")
}

#' @rdname plot.calibration_scan
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_scan <- function(object, which = NULL, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  panels <- scan_panels(object, which, "object")
  # Panels share a scale's type, so each cell stands at its label.
  rows <- stack_tables(Map(function(panel, id) {
    cells <- panel$cells
    list(
      panel = rep(paste0(wrap_title(panel$title), "\n", panel$measure), nrow(cells)),
      cell = paste0(id, ":", format_covariate(cells$at, panel$kind)), observed = cells$observed,
      stated = cells$stated, inside = cells$inside,
      ordered = rep(panel$kind != "levels", nrow(cells))
    )
  }, panels, seq_along(panels)))
  rows[c("panel", "cell")] <- lapply(rows[c("panel", "cell")], function(x) factor(x, unique(x)))
  series <- function(column, label, shape) {
    mapping <- ggplot2::aes(y = .data[[column]], colour = label, group = 1L)
    list(
      ggplot2::geom_line(mapping, rows[rows$ordered, ]), ggplot2::geom_point(mapping, shape = shape)
    )
  }
  ggplot2::ggplot(rows, ggplot2::aes(x = .data$cell)) + list(
    ggplot2::geom_blank(),
    ggplot2::geom_tile(
      ggplot2::aes(y = .data$stated), rows[rows$inside, ], height = Inf, width = 1, fill = "grey78"
    ),
    series("stated", "Stated", 3L), series("observed", "Observed", 16L),
    ggplot2::scale_colour_manual(NULL, values = series_colour(1:2)),
    ggplot2::scale_x_discrete(
      NULL, labels = function(cell) sub("^[0-9]+:", "", cell),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ),
    ggplot2::facet_wrap("panel", scales = "free"), ggplot2::labs(y = NULL),
    ggplot2::theme(legend.position = "bottom")
  )
}
