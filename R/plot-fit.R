#' Plot a fit
#'
#' Shows what a fit does to the rows that it was fitted to, or to at most 20,000 of them. These
#' views are in-sample, so they flatter the fit; to judge it, use [calibration_curve()] on other
#' rows.
#'
#' @param x A `recalibration`, from [recalibrate()].
#' @param which A character vector of views; by default all that apply, or only `"calibration"` for
#'   a fit by group.
#'   * `"calibration"`: the calibration curve before and after, with a band for chance.
#'   * `"map"`: the fitted map, for methods that are maps.
#'   * `"pit"`: histograms of the PITs before and after, for distributions.
#'   * `"objective"`: the objective against the temperature, for `"temperature"` on distributions.
#'   * `"weights"`: the members' weights, for a [pool][pooling].
#'   * A covariate's name: how the repair varies with it, for each that matters. See [local-method].
#' @param ... Graphical parameters for [plot.default()], as for [plot.calibration_curve()].
#' @param groups A character vector: the groups to draw, as `rownames(coef(x))` spells them. By
#'   default the first 12.
#' @param difference A flag, or `NULL` to choose: as for [plot.calibration_curve()].
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- recalibrate(pit_values(runif(500)^2), method = "temperature")
#' plot(fit)
#' plot(fit, which = "map")
#' @export
plot.recalibration <- function(x, which = c("calibration", "map", "pit", "objective", "weights"),
                               ..., groups = NULL, difference = NULL) {
  fit <- check_fit(x, "x")
  views <- names(fit_views(fit))
  if (missing(which)) which <- if (is.null(fit$groups)) views else "calibration"
  which <- check_choices(which, views, "which")
  draw_plot(fit_plot(fit, which, groups, difference, list(...)[["log"]] %||% ""), ...)
  invisible(x)
}

# A panel for each group and each of the views `which`.
fit_plot <- function(fit, which, groups, difference, log) {
  shown <- shown_groups(fit, groups)
  owners <- lapply(shown, function(group) {
    columns <- if (!is.null(fit$groups)) take_groups(fit$groups, group)
    if (!is.null(columns)) list(name = group_titles(columns), groups = as.list(columns))
  })
  panels <- lapply(fit_views(fit)[which], function(view) {
    parts <- lapply(shown, function(group) {
      view(fit, fit_models(fit, group)[[1L]], c(fit_sketch(fit, group), group = group), log)
    })
    Map(c, parts, owners)
  })
  if ("calibration" %in% which) {
    style <- name_subject(kind_traits(fit)$curve_style, fit$spec[c("event", "horizon")])
    panels$calibration <- curve_plot(panels$calibration, style, difference, log = log)
  }
  unlist(unname(panels), recursive = FALSE)[order(rep(seq_along(shown), length(which)))]
}

shown_groups <- function(fit, groups) {
  if (is.null(fit$groups)) {
    if (!is.null(groups)) abort("`groups` is not used: this fit was made without groups.")
    return(1L)
  }
  names <- group_names(fit$groups)
  match(check_choices(groups %||% utils::head(names, 12L), names, "groups"), names)
}

# A view applies where the fit holds what it draws. Each makes a panel from one group's model and
# sketch.
fit_views <- function(fit) {
  sketch <- fit_sketch(fit, 1L)
  pits <- is.numeric(sketch[["before"]])
  # A repair that varies with covariates has no one map.
  risks <- !is.null(sketch[["tables"]]) && is.null(fit$spec$covariates)
  c(
    list(calibration = view_calibration),
    if (pits && is_map_fit(fit)) list(map = view_pit_map),
    if (risks) list(map = if (is.null(sketch[["range"]])) view_average_map else view_risk_map),
    if (pits) list(pit = view_pit_histograms),
    if ("profile" %in% names(fit$models[[1L]])) list(objective = view_objective),
    if (!is.null(fit$spec[["pool"]])) list(weights = view_pool_weights), local_views(fit)
  )
}
