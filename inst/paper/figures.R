# The plots of vignettes/paper.Rmd. Needs report.R.

# nolint start: object_usage_linter. It cannot see what report.R defines.

# Okabe and Ito's colours, which stay distinct with colour blindness.
method_colours <- c(
  base = "grey35", isotonic = "#0072B2", temperature = "#D55E00",
  temperature_calibration = "#CC79A7", spline = "#009E73"
)

# knitr gives each chunk a fresh device, so nothing needs restoring.
panels <- function(rows, columns, mar = c(3.2, 3.2, 1.8, 0.8), ...) {
  par(mfrow = c(rows, columns))
  par(mar = mar, mgp = c(2, 0.55, 0), tcl = -0.3, cex = 0.75, font.main = 1, cex.main = 1.1, ...)
}

# A legend across the foot of the whole figure, in its outer margin.
foot_legend <- function(...) {
  par(fig = c(0, 1, 0, 1), oma = rep(0, 4), mar = rep(0, 4), new = TRUE)
  plot.new()
  legend("bottom", ..., horiz = TRUE, bty = "n")
}

plot_power_maps <- function(temperatures) {
  panels(1, 2)
  colours <- c("#0072B2", "#56B4E9", "black", "#E69F00", "#D55E00")
  types <- c(4, 2, 1, 2, 4)
  u <- seq(0, 1, length.out = 401)
  matplot(
    u, outer(u, temperatures, `^`),
    type = "l", col = colours, lty = types, lwd = 2, ylab = expression(u^"T"), main = "The map"
  )
  y <- seq(-6, 4, length.out = 401)
  density <- outer(y, temperatures, function(y, t) t * pnorm(y)^(t - 1) * dnorm(y))
  matplot(
    y, density,
    type = "l", col = colours, lty = types, lwd = 2, ylab = "Density", main = "The new forecast"
  )
  legend("topleft", paste("T =", temperatures), col = colours, lty = types, lwd = 2, bty = "n")
}

plot_densities <- function(before, after) {
  panels(1, length(after))
  y <- seq(qpredictive(0.002, before), qpredictive(0.998, before), length.out = 1000)
  base <- dpredictive(y, before)
  for (method in names(after)) {
    plot(
      y, base,
      type = "l", col = "grey60", lwd = 2, ylim = c(0, 3 * max(base)),
      xlab = "Home value ($1000s)", ylab = "Density", main = method_labels[[method]]
    )
    lines(y, dpredictive(y, after[[method]]), col = method_colours[[method]], lwd = 1.5)
  }
}

plot_curves <- function(model) {
  curves <- shipped("curves.csv")
  columns <- grep("^p0", names(curves), value = TRUE)
  levels <- as.numeric(sub("p", "", columns))
  types <- c(base = 1, isotonic = 1, temperature = 2)
  panels(2, 4, mar = c(1.8, 1.8, 1.8, 0.6), oma = c(3.2, 1.6, 0, 0))
  for (data in unique(cells$data)) {
    shown <- curves[curves$data == data & curves$model == model, ]
    plot(0:1, 0:1, type = "l", col = "grey85", lwd = 5, main = data, lab = c(2, 2, 7))
    matlines(
      levels, t(shown[columns]),
      col = method_colours[shown$method], lty = types[shown$method]
    )
  }
  mtext("Stated level", 1, line = 0.2, outer = TRUE, cex = 0.75)
  mtext("Share of outcomes below that quantile", 2, line = 0.3, outer = TRUE, cex = 0.75)
  shown <- names(types)
  foot_legend(legend = method_labels[shown], col = method_colours[shown], lty = types, lwd = 2)
}

plot_objectives <- function(model) {
  profiles <- shipped("objective.csv")
  colours <- c(printed = "#D55E00", actual = "black")
  panels(2, 4, mar = c(1.8, 1.8, 1.8, 0.6), oma = c(3.2, 1.6, 0, 0))
  for (data in unique(cells$data)) {
    shown <- profiles[profiles$data == data & profiles$model == model, ]
    values <- as.matrix(shown[names(colours)])
    matplot(
      shown$temperature, values,
      type = "l", log = "x", col = colours, lty = 2:1, lwd = 2, ylim = c(0, 30), xaxt = "n",
      main = data
    )
    axis(1, c(0.5, 1, 2))
    abline(v = 1, col = "grey70")
    best <- shown$temperature[apply(values, 2, which.min)]
    points(best, apply(values, 2, min), col = colours, pch = 19)
  }
  mtext("T", 1, line = 0.2, outer = TRUE, cex = 0.75)
  mtext("Calibration error", 2, line = 0.3, outer = TRUE, cex = 0.75)
  foot_legend(legend = c("Printed objective", "Actual error"), col = colours, lty = 2:1, lwd = 2)
}

plot_slips <- function(temperature, isotonic) {
  panels(1, 2)
  against <- function(x, y, method, ...) {
    plot(
      x, y,
      xlim = range(x, y), ylim = range(x, y), pch = 19, col = method_colours[[method]],
      ylab = "In the paper", panel.first = abline(0, 1, col = "grey70"), ...
    )
  }
  against(
    temperature, printed("nll", "temperature", all_cells), "temperature",
    xlab = "From the formula, on the paper's own figures", main = "NLL after temperature scaling"
  )
  against(
    isotonic, printed("nll", "isotonic") - printed("nll", "base"), "isotonic",
    xlab = "From the next gap, on our networks", main = "Change in NLL after isotonic"
  )
}

plot_methods <- function() {
  methods <- rev(names(method_labels)[-1])
  colours <- c("#0072B2", "#E69F00")
  offset <- 0.25 * (ensembles - 0.5)
  strip <- function(measure, compare, unchanged, ...) {
    values <- vapply(methods, function(method) {
      compare(ours(measure, method, "held_out"), ours(measure, "base", "held_out"))
    }, offset)
    plot(
      values, col(values) - offset,
      col = colours[1 + ensembles], pch = 1 + ensembles, yaxt = "n", ylab = "", ...
    )
    abline(v = unchanged, lty = 2)
    medians <- apply(values, 2, median)
    segments(medians, seq_along(methods) - 0.3, y1 = seq_along(methods) + 0.3, lwd = 3)
  }
  panels(1, 2, mar = c(3.2, 0.4, 1.8, 0.6), oma = c(1.6, 10.5, 0, 0))
  strip(
    "calibration_error", `/`, 1,
    log = "x", xaxt = "n", main = "Calibration error", xlab = "Ratio to the base model"
  )
  axis(1, 10^(-2:1), c("0.01", "0.1", "1", "10"))
  axis(2, seq_along(methods), method_labels[methods], las = 1)
  strip("nll", `-`, 0, main = "NLL", xlab = "Change from the base model")
  foot_legend(legend = c("Dropout", "Ensemble"), col = colours, pch = 1:2)
}
# nolint end
