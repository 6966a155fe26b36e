# How many stations will report an earthquake? A Poisson regression is too sure; this repairs it.
# Usage: Rscript tools/demo.R PLOT.png
library(recalibrate)

plot_file <- commandArgs(trailingOnly = TRUE)[[1L]]

set.seed(1)
rows <- split(quakes, sample(rep(c("train", "calibrate", "test"), c(300L, 300L, 400L))))
model <- glm(stations ~ mag + depth, poisson, rows$train)
forecast <- function(data) predictive("pois", lambda = predict(model, data, type = "response"))

writeLines(c(
  "Data: 1,000 earthquakes near Fiji (datasets::quakes).",
  "Model: Poisson regression of the number of reporting stations, fitted to 300 of them.",
  "Another 300 fit the repair, and the last 400 judge it.", ""
))
fit <- recalibrate(forecast(rows$calibrate), rows$calibrate$stations)
print(fit)

forecasts <- list(before = forecast(rows$test), after = predict(fit, forecast(rows$test)))
writeLines("")
print(calibration_report(forecasts, rows$test$stations))
writeLines("\nIntervals for counts include both ends, so honest ones cover a little extra.")

png(plot_file, width = 1050, height = 1050, res = 170)
plot(calibration_curve(forecasts, rows$test$stations), main = "Earthquake reports, 400 test rows")
invisible(dev.off())
writeLines(paste("Wrote", plot_file))
