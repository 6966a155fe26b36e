long <- data.frame(
  model_id = c(rep("a", 7L), rep("b", 2L)), location = c(rep("01", 4L), rep("02", 3L), "01", "01"),
  output_type = c(rep("quantile", 3L), "pmf", rep("quantile", 5L)),
  output_type_id = c("0.9", "0.1", "0.5", "rise", "0.1", "0.5", "0.9", "0.25", "0.75"),
  value = c(9, 1, 5, 0.3, 2, 4, 8, 3, 6)
)

test_that("a hub's long table becomes a row for each forecast, and comes back", {
  table <- forecast_table(long)
  expect_identical(paste(table$model_id, table$location), c("a 01", "a 02", "b 01"))
  expect_equal(qpredictive(c(0.9, 0.5, 0.25), table$forecast), c(9, 4, 3))
  wide <- forecast_table(long, models = "model_id")
  expect_identical(is.na(wide$b), c(FALSE, TRUE))
  skip_if_not_installed("generics")
  for (x in list(table, wide)) {
    back <- generics::tidy(x)
    expect_equal(back$value, c(1, 5, 9, 2, 4, 8, 3, 6))
    expect_equal(back$output_type_id, c(0.1, 0.5, 0.9, 0.1, 0.5, 0.9, 0.25, 0.75))
  }
})

test_that("a faulty forecast is named", {
  expect_refusal(
    forecast_table(long[c(1:9, 5L), ]), "model_id = a, location = 02.*repeats the level 0.1"
  )
  expect_refusal(
    forecast_table(transform(long, value = replace(value, 9L, 1))), "model_id = b.*cross"
  )
  expect_refusal(forecast_table(long, "mean"), "no column `mean`")
})
