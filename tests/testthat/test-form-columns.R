# Every way to a forecast vector's codes gives the right answer, an error, or no real number.

x <- predictive("norm", mean = c(10, 0, 500))
group <- c("a", "b", "a")

# data.table's own syntax works only in code that says it knows of it.
in_data_table <- function(code, column = x) {
  table <- data.table::data.table(id = seq_along(column), g = group, x = column)
  eval(code, list(d = table, x = column), globalenv())
}

test_that("equal forecasts match, in any vector, and no others do", {
  skip_if(getRversion() < "4.2.0")
  expect_true(x[2L] %in% x)
  others <- c(
    predictive("norm", mean = c(500, -0, 10 + 1e-14, NA)), predictive("logis", location = 10),
    predictive_draws(1:3)
  )
  expect_identical(match(others, c(x, NA, predictive_draws(3:1))), c(3L, 2L, NA, 4L, NA, 5L))
  expect_false(any(c(10, 0, 1, 2) %in% x))
  table <- data.frame(id = 1:3, x = x)
  expect_identical(merge(table, table[3:2, ], by = "x", sort = FALSE)$id.y, 2:3)
})

test_that("all.equal() compares the forecasts", {
  expect_true(all.equal(x, predictive("norm", mean = c(10, 0, 500) * (1 + 1e-10))))
  expect_true(all.equal(x[c(1L, 1L)], predictive("norm", mean = c(10, 10))))
  for (other in list(rev(x), x[1:2], c(x, NA), 1:3, predictive("logis", location = mean(x)))) {
    expect_type(all.equal(x, other), "character")
  }
})

test_that("testthat compares forecasts by what they are", {
  expect_length(waldo::compare(x[2:3], predictive("norm", mean = c(0, 500))), 0L)
  expect_gt(length(waldo::compare(x, predictive("norm", mean = c(10, 0, 500.001)))), 0L)
  expect_gt(length(waldo::compare(x, stats::setNames(x, letters[1:3]))), 0L)
})

test_that("functions with a hook refuse forecasts", {
  calls <- expression(
    as.vector(x), as.logical(x), as.complex(x), Im(x), matrix(x), array(x), as.matrix(x),
    cbind(x, 1), cbind(1, x), rbind(x, x), outer(x, 1:2), scale(x), dist(x), diff(x), sd(x),
    table(x), factor(x), pmax(x, 0), pmin(0, x), rank(x),
    weighted.mean(x, 1:3), sprintf("%f", x), data.matrix(data.frame(x)), cumsum(x), x == x
  )
  for (call in calls) expect_refusal(eval(call), "not numbers")
  # Later versions of R keep the class in sets.
  refused <- function(code) tryCatch(mean(code), recalibrate_error = function(error) NULL)
  expect_identical(refused(union(x, x[2:1])) %||% c(10, 0, 500), c(10, 0, 500))
  expect_identical(refused(setdiff(x, x[1L])) %||% c(0, 500), c(0, 500))
  for (call in expression(cor(x, 1:3), max(0, x), dnorm(x), lm(1:3 ~ x), formatC(x))) {
    expect_error(eval(call))
  }
})

test_that("functions with no hook give nothing that looks like a number", {
  calls <- expression(
    ifelse(group == "a", x, rev(x)), sapply(x, identity), unlist(as.list(x)), c(1, x)[-1L],
    rowSums(data.frame(1, x)), as.matrix(data.frame(1, x))[, 2L], sum(0, x), crossprod(x),
    for (element in x) return(element)
  )
  for (call in calls) {
    expect_type(eval(call), "complex")
    expect_false(any(is.finite(eval(call))))
  }
  expect_warning(expect_identical(var(x), NaN))
})

test_that("functions that slice or format give the right answer", {
  expect_identical(sapply(x, mean), c(10, 0, 500))
  expect_identical(c(tapply(x, group, function(part) sum(mean(part)))), c(a = 510, b = 0))
  expect_identical(aggregate(x ~ group, FUN = function(part) sum(mean(part)))$x, c(510, 0))
  expect_identical(paste(x), c("norm(10|1)", "norm(0|1)", "norm(500|1)"))
  expect_identical(as.vector(x, "list"), as.list(x))
  expect_identical(cbind(x, data.frame(id = 1:3)), data.frame(x = x, id = 1:3))
  expect_identical(complete.cases(data.frame(c(x, NA))), c(TRUE, TRUE, TRUE, FALSE))
  expect_identical(is.finite(c(x, NA)), c(TRUE, TRUE, TRUE, FALSE))
  expect_identical(is.infinite(c(x, NA)), logical(4L))
  expect_identical(mean(eval(str2lang(deparse1(x)))), mean(x))
})

test_that("written tables keep their columns", {
  table <- data.frame(x = c(x, NA), y = 1:4)
  expected <- data.frame(x = as.character(table$x), y = 1:4)
  expect_identical(read.csv(text = capture.output(write.csv(table, row.names = FALSE))), expected)
  expect_identical(read.table(text = capture.output(write.table(table)))$x, expected$x)
  expect_identical(read.csv2(text = capture.output(write.csv2(table)))$x, expected$x)
  expect_identical(as.character(x[1] + 2), "norm(10|1)+2")
  skip_if_not_installed("data.table")
  file <- tempfile()
  on.exit(unlink(file))
  data.table::fwrite(table[1:3, ], file)
  expect_match(readLines(file)[-1L], "^Inf\\+[0-9]+i,[123]$")
})

test_that("data.table's grouped statistics are never another forecast", {
  skip_if_not_installed("data.table")
  for (name in c("mean", "sum", "sd", "var", "median", "min", "max", "prod")) {
    expect_error(format(in_data_table(bquote(d[, .(as.name(name))(x), by = g]$V1))), label = name)
  }
  expect_identical(in_data_table(quote(d[, c(mean(x)), by = g]$V1)), c(10, 500, 0))
  expect_identical(mean(in_data_table(quote(d[, .SD[1L], by = g]$x))), c(10, 0))
  expect_identical(mean(in_data_table(quote(d[c(3L, NA, 1L)]$x))), c(500, NA, 10))
  expect_identical(mean(in_data_table(quote(d[, z := rev(x)][g == "a"]$z))), c(500, 10))
})

test_that("the mean of any two codes is caught", {
  many <- predictive("norm", mean = 1:60)
  pairs <- combn(60L, 2L)
  caught <- apply(pairs, 2L, function(pair) {
    code <- complex(real = Inf, imaginary = mean(Im(unclass(many))[pair]))
    inherits(try(forecast_positions(many, code), silent = TRUE), "try-error")
  })
  expect_true(all(caught))
})

test_that("vectors saved in format 1 work in tables, beside new ones", {
  old <- readRDS(test_path("fixtures", "format-1.rds"))$forecasts
  expect_type(old, "double")
  expect_type(c(old), "complex")
  expect_true(all.equal(old, c(old)))
  both <- rbind(data.frame(x = old), data.frame(x = x))
  expect_identical(median(both$x), c(median(old), median(x)))
  expect_identical(median(2 * old), 2 * median(old))
  skip_if_not_installed("dplyr")
  expect_identical(dplyr::bind_rows(data.frame(x = old), data.frame(x = x))$x, both$x)
  skip_if_not_installed("data.table")
  sorted <- data.table::setorderv(data.table::data.table(id = seq_along(old), x = old), "id", -1L)
  expect_identical(median(sorted$x), rev(median(old)))
})

test_that("one changed PIT among many is noticed", {
  set.seed(1)
  pits <- pit_values(standard_normal(), replace(rnorm(5000L), 2L, -9))
  expect_refusal(calibration_error(pmax(pits, 1e-12)), "damaged")
  expect_equal(calibration_error(eval(str2lang(deparse1(pits)))), calibration_error(pits))
})
