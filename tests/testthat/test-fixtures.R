# Format 1 recorded the exact slope as the density of forecasts that get a smoothed one.
expect_saved_numbers <- function(x, expected, format, label = NULL) {
  actual <- fixture_numbers(x)
  if (inherits(x, "predictive") && format == 1L) {
    smooth <- which(over_forecasts(x, function(form, rows, y) y + needs_smoothing(form), 0) == 1)
    density <- actual[smooth, 6L]
    expect_true(all(density > 0 & density < 2 | density == expected[smooth, 6L]), label = label)
    actual[smooth, 6L] <- expected[smooth, 6L]
  }
  expect_equal(actual, expected, tolerance = 1e-7, label = label)
}

for (format in seq_len(storage_format)) {
  saved <- readRDS(test_path("fixtures", sprintf("format-%d.rds", format)))

  test_that(sprintf("fits saved in format %d open whole, and predict the same", format), {
    for (name in names(saved$fits)) {
      case <- saved$fits[[name]]
      expect_equal(case$fit$format, format)
      predicted <- predict(case$fit, case$newdata, by = case$by, covariates = case$covariates)
      expect_saved_numbers(predicted, case$numbers, format, name)
      expect_equal(coef(case$fit), case$coefficients, label = name)
      expect_output(print(summary(case$fit)), case$fit$method)
    }
    expect_plots(plot(saved$fits$distribution.temperature$fit))
    expect_plots(plot(saved$fits$binary.auto$fit))
    expect_plots(plot(saved$fits$multiclass_by$fit))
  })

  test_that(sprintf("forecasts saved in format %d are the same distributions", format), {
    expect_saved_numbers(saved$forecasts, saved$numbers, format)
    for (case in saved$fits) expect_saved_numbers(case$predicted, case$numbers, format)
  })
}
