test_that("a variable found outside `newdata` is refused, whatever its length", {
  a <- cars[1:25, ]
  b <- cars[26:50, ]
  z <- sqrt(1:25)
  models <- list(
    lm(a$dist ~ a$speed), lm(a[[2L]] ~ a[, "speed"]), lm(dist ~ speed + z, a),
    lm(dist ~ speed, a, offset = z), lm(dist ~ speed + offset(z), a), lm(dist ~ I(speed * z), a),
    lm(dist ~ ifelse(speed > 8, z, 0), a), lm(dist ~ I(speed * a$speed), a),
    glm(dist ~ speed, poisson, a, offset = log(z)), glm(a$dist ~ poly(a$speed, 2), Gamma),
    do.call(lm, list(dist ~ speed, a, offset = z))
  )
  for (model in models) {
    for (new in list(b, b[1L, ], cars)) {
      expect_error(as_predictive(model, new), "outside `newdata`", class = "recalibrate_error")
    }
  }
})

test_that("constants and look-up tables in the workspace still work", {
  degree <- 2
  knots <- c(2.5, 3.5)
  settings <- list(centre = 3)
  size <- c(`4` = 1, `6` = 3, `8` = 4)
  formulas <- c(
    mpg ~ poly(wt, degree), mpg ~ splines::ns(wt, knots = knots), mpg ~ I(wt - settings$centre),
    mpg ~ cut(wt, c(0, knots, Inf)), mpg ~ size[as.character(cyl)], mpg ~ scale(wt) + sin(pi * hp),
    mpg ~ relevel(factor(cyl), "6"), mpg ~ I(wt - mean(mtcars$wt)), mpg ~ poly(wt, hp, degree = 2),
    mpg ~ interaction(am, vs), mpg ~ 1
  )
  for (formula in formulas) {
    model <- lm(formula, mtcars)
    expect_silent(x <- as_predictive(model, mtcars[1:9, ]))
    expect_equal(mean(x), unname(fitted(model)[1:9]))
  }
})

test_that("a term that depends on the other rows is pointed out", {
  formulas <- c(mpg ~ I(wt - mean(wt)), mpg ~ I(wt / max(wt)), mpg ~ I(scale(wt)^2), mpg ~ rank(wt))
  for (formula in formulas) {
    for (rows in list(1:9, 3L)) {
      expect_error(
        as_predictive(lm(formula, mtcars), mtcars[rows, ]), "other rows",
        class = "recalibrate_error"
      )
    }
  }
  expect_error(as_predictive(lm(mpg ~ as.integer(factor(cyl)), mtcars), mtcars), "other rows")
})

test_that("dates and durations must be in the model's units", {
  data <- data.frame(y = cars$dist, day = as.Date("2020-01-01") + cars$speed)
  data$wait <- as.difftime(sqrt(1:50), units = "days")
  model <- lm(y ~ day + wait, data)
  expect_equal(mean(as_predictive(model, data)), unname(fitted(model)))
  expect_error(as_predictive(model, transform(data, day = as.POSIXct(day))), "`day`.*date-times")
  units(data$wait) <- "hours"
  expect_error(as_predictive(model, data), "in hours.*in days", class = "recalibrate_error")
})

test_that("64-bit integers, which a model matrix reads as zero, are refused", {
  skip_if_not_installed("bit64")
  new <- data.frame(speed = bit64::as.integer64(20))
  expect_error(as_predictive(lm(dist ~ speed, cars), new), "64-bit", class = "recalibrate_error")
})
