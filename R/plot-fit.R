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
plot.recalibration <- function(x, which = c("calibration", "map", "pit", "objective"), ...,
                               groups = NULL, difference = NULL) {
  fit <- check_fit(x, "x")
  method <- fit_method(fit)
  views <- fit_views(fit)
  which <- if (!missing(which)) {
    check_choices(which, names(views), "which")
  } else if (is.null(x$groups)) {
    names(views)
  } else {
    "calibration"
  }
  shown <- shown_groups(x, groups)
  panels <- expand.grid(view = which, group = seq_along(shown), stringsAsFactors = FALSE)
  draw_panels(nrow(panels), ..., draw = function(panel, ...) {
    group <- panels$group[[panel]]
    model <- fit_models(fit, shown[[group]])[[1L]]
    view <- list(
      model = model, apply = function(x) method$apply(model, x),
      sketch = fit_sketch(fit, shown[[group]]),
      title = function(text) {
        if (is.null(names(shown))) text else I(paste0(names(shown)[[group]], ": ", text))
      },
      legend = group == 1L, difference = difference
    )
    views[[panels$view[[panel]]]](view, ...)
  })
  invisible(x)
}

shown_groups <- function(fit, groups) {
  if (is.null(fit$groups)) {
    if (!is.null(groups)) abort("`groups` is not used: this fit was made without groups.")
    return(1L)
  }
  names <- group_names(fit$groups)
  groups <- check_choices(groups %||% utils::head(names, 12L), names, "groups")
  shown <- match(groups, names)
  stats::setNames(shown, group_titles(take_groups(fit$groups, shown)))
}

fit_views <- function(fit) {
  c(
    switch(kind_traits(fit)$views,
      distribution = distribution_views(fit),
      risk = classifier_views(fit, binary_map_view),
      classes = classifier_views(fit, top_label_map_view),
      curves = list(calibration = view_event_curves)
    ),
    if ("profile" %in% names(fit$models[[1L]])) list(objective = view_objective),
    local_views(fit)
  )
}
