# How many stations will report an earthquake? A Poisson regression is too sure; this repairs it.
# Usage: Rscript tools/demo.R PLOT.png
library(recalibrate)

plot_file <- commandArgs(trailingOnly = TRUE)[[1L]]

set.seed(1)
rows <- split(quakes[sample(1000L), ], rep(c("train", "calibrate", "test"), c(200L, 500L, 300L)))
model <- glm(stations ~ mag, poisson, rows$train)

writeLines(c(
  "Data: 1,000 earthquakes near Fiji (datasets::quakes).",
  "Model: Poisson regression of the number of reporting stations, fitted to 200 of them.",
  "Another 500 fit the repair, and the last 300 judge it.", ""
))
fit <- recalibrate(model, rows$calibrate)
print(fit)

forecasts <- list(raw = as_predictive(model, rows$test), repaired = predict(fit, rows$test))
writeLines("")
print(calibration_report(forecasts, rows$test$stations))

png(plot_file, width = 1050, height = 1050, res = 170)
plot(calibration_curve(forecasts, rows$test$stations), main = "Earthquake reports, 300 test rows")
invisible(dev.off())
writeLines(paste("Wrote", plot_file))
