saved <- readRDS(test_path("fixtures", "format-1.rds"))

# Format 1 recorded the exact slope as the density of forecasts that get a smoothed one.
expect_saved_numbers <- function(x, expected, label = NULL) {
  actual <- fixture_numbers(x)
  if (inherits(x, "predictive")) {
    smooth <- which(over_forecasts(x, function(form, rows, y) y + needs_smoothing(form), 0) == 1)
    density <- actual[smooth, 6L]
    expect_true(all(density > 0 & density < 2 | density == expected[smooth, 6L]), label = label)
    actual[smooth, 6L] <- expected[smooth, 6L]
  }
  expect_equal(actual, expected, tolerance = 1e-7, label = label)
}

test_that("fits saved in format 1 open whole, and predict the same", {
  for (name in names(saved$fits)) {
    case <- saved$fits[[name]]
    predicted <- predict(case$fit, case$newdata, by = case$by)
    expect_saved_numbers(predicted, case$numbers, name)
    expect_equal(coef(case$fit), case$coefficients, label = name)
    expect_output(print(summary(case$fit)), case$fit$method)
  }
  expect_plots(plot(saved$fits$distribution.temperature$fit))
  expect_plots(plot(saved$fits$binary.auto$fit))
  expect_plots(plot(saved$fits$multiclass_by$fit))
})

test_that("forecasts saved in format 1 are the same distributions", {
  expect_saved_numbers(saved$forecasts, saved$numbers)
  for (case in saved$fits) expect_saved_numbers(case$predicted, case$numbers)
})
