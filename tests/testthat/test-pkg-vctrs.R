forecasts <- assorted_forecasts()
pits <- pit_values(forecasts, c(40, 1, 2, 0, 1, 3, 1, 2, 3, 4, 5, 6))
table <- data.frame(id = seq_along(pits), group = 1:3, forecast = forecasts, pit = pits)

# Each row must still hold the forecast and the PIT of its `id`.
expect_rows <- function(result, id) {
  testthat::expect_equal(result$id, id)
  testthat::expect_identical(as.list(result$forecast), as.list(forecasts[id]))
  testthat::expect_identical(result$pit, pits[id])
}

test_that("columns survive base R's data frame tools", {
  expect_rows(rbind(table[7:12, ], table[1:3, ]), c(7:12, 1:3))
  expect_rows(split(table, table$group)[[2L]], c(2, 5, 8, 11))
  expect_rows(unsplit(split(table, table$group), table$group), 1:12)
  expect_rows(merge(data.frame(id = c(9, 1, 1)), table), c(1, 1, 9))
  expect_true(is.na(merge(data.frame(id = 99), table, all.x = TRUE)$forecast))
})

test_that("columns survive dplyr's verbs", {
  skip_if_not_installed("dplyr")
  data <- tibble::as_tibble(table)
  expect_rows(dplyr::filter(data, id > 5), 6:12)
  expect_rows(dplyr::arrange(data, -id), 12:1)
  expect_rows(dplyr::bind_rows(data[7:12, ], data[0, ], data[1:3, ]), c(7:12, 1:3))
  expect_rows(dplyr::left_join(data.frame(id = c(9, 1, 99)), data, "id")[1:2, ], c(9, 1))
  expect_true(is.na(dplyr::bind_rows(data, data.frame(id = 0))$forecast[13]))
  reversed <- dplyr::mutate(
    dplyr::group_by(data, group), id = rev(id), forecast = rev(forecast), pit = rev(pit)
  )
  expect_rows(reversed, c(10:12, 7:9, 4:6, 1:3))
  mixed <- lapply(data, function(x) dplyr::if_else(data$id <= 6, x, rev(x)))
  expect_rows(mixed, c(1:6, 6:1))
  data[2:3, ] <- data[c(12, 7), ]
  expect_rows(data, c(1, 12, 7, 4:12))
})

test_that("equal values are equal across vectors, and others are not", {
  skip_if_not_installed("dplyr")
  twice <- dplyr::bind_rows(table, table[12:1, ])
  expect_rows(dplyr::distinct(twice), 1:12)
  expect_rows(dplyr::distinct(twice, forecast, .keep_all = TRUE), 1:12)
  expect_equal(dplyr::count(twice, forecast)$n, rep(2, 12))
  for (key in c("forecast", "pit")) {
    expect_rows(dplyr::inner_join(table[c(9, 3, 1), key, drop = FALSE], table, key), c(9, 3, 1))
  }
  near <- predictive("norm", mean = c(0, 1e-300, 1))
  expect_equal(vctrs::vec_match(predictive("norm", mean = c(1, -0, 2)), near), c(3, 1, NA))
  expect_equal(vctrs::vec_detect_missing(forecasts), is.na(forecasts))
  expect_equal(vctrs::vec_detect_missing(pits), is.na(pits))
  expect_false(is.unsorted(median(dplyr::arrange(table, forecast)$forecast), na.rm = TRUE))
  expect_equal(vctrs::vec_order(pit_values(predictive("norm"), c(30, 20, 0))), 3:1)
})

test_that("vctrs joins and slices as c() and [ do", {
  skip_if_not_installed("vctrs")
  own <- pit_values(c(0.1, NA, 0.7))
  expect_identical(vctrs::vec_c(own, pits, NA, 0.5), c(own, pits, NA, 0.5))
  expect_identical(vctrs::vec_c(own, own), c(own, own))
  expect_identical(vctrs::vec_cast(pits, double()), as.double(pits))
  named <- stats::setNames(forecasts[1:3], c("a", "b", "c"))
  expect_identical(vctrs::vec_slice(named, 3:2), named[3:2])
  expect_identical(vctrs::vec_c(named, NA, forecasts), c(named, NA, forecasts))
  vctrs::vec_assign(named, 1L, named[3])
  vctrs::vec_assign(pits, 1L, pits[3])
  expect_named(named, c("a", "b", "c"))
  expect_identical(format(pits[1]), "1")
  expect_error(vctrs::vec_c(forecasts, 1), class = "vctrs_error_incompatible_type")
  expect_error(vctrs::vec_compare(forecasts, forecasts), "not numbers")
})

test_that("a tibble prints them", {
  skip_if_not_installed("tibble")
  text <- paste(format(tibble::as_tibble(table)), collapse = "\n")
  for (part in c("<pred>", "<pit>", "norm(4, 1)", "[0.199, 0.423]")) {
    expect_match(text, part, fixed = TRUE)
  }
})

test_that("data.table's changes in place are right, or an error", {
  skip_if_not_installed("data.table")
  sorted <- data.table::setorderv(data.table::as.data.table(table), "id", -1L)
  expect_equal(median(sorted$forecast), rev(median(forecasts)))
  expect_error(calibration_error(sorted$pit, na.rm = TRUE), "data.table")
  expect_error(format(sorted$pit[1:3]), "data.table", class = "recalibrate_error")
  joined <- data.table::rbindlist(list(table[1:4, ], table[5:12, ]))
  expect_error(median(joined$forecast), "dropped its parameters", class = "recalibrate_error")
  expect_error(calibration_error(joined$pit, na.rm = TRUE), "data.table")
})
