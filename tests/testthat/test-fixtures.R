saved <- readRDS(test_path("fixtures", "format-1.rds"))

test_that("fits saved in format 1 open whole, and predict the same", {
  for (name in names(saved$fits)) {
    case <- saved$fits[[name]]
    predicted <- predict(case$fit, case$newdata, by = case$by)
    expect_equal(fixture_numbers(predicted), case$numbers, tolerance = 1e-7, label = name)
    expect_equal(coef(case$fit), case$coefficients, label = name)
    expect_output(print(summary(case$fit)), case$fit$method)
  }
  expect_plots(plot(saved$fits$distribution.temperature$fit))
  expect_plots(plot(saved$fits$binary.auto$fit))
  expect_plots(plot(saved$fits$multiclass_by$fit))
})

test_that("forecasts saved in format 1 are the same distributions", {
  expect_equal(fixture_numbers(saved$forecasts), saved$numbers, tolerance = 1e-7)
  for (case in saved$fits) {
    expect_equal(fixture_numbers(case$predicted), case$numbers, tolerance = 1e-7)
  }
})

test_that("the fixtures hold every method and every kind of form", {
  held <- vapply(saved$fits, function(case) paste(case$fit$task, case$fit$method), "")
  for (task in c("distribution", "binary", "multiclass")) {
    expect_length(setdiff(paste(task, names(method_table(task))), held), 0L)
  }
  kinds <- function(form) c(form$kind, unlist(lapply(form$parts, kinds)))
  vectors <- c(list(saved$forecasts), lapply(saved$fits, `[[`, "predicted"))
  forms <- unlist(lapply(vectors, attr, "blocks"), recursive = FALSE)
  expect_setequal(unlist(lapply(forms, kinds)), c(
    "family", "quantiles", "bounded", "rounded", "unrounded", "mapped", "linked", "idr", "blend"
  ))
})
