mixed_vector <- function() {
  fit <- recalibrate(pit_values(ppoints(50)^2), method = "affine")
  list(
    predictive("norm", mean = 1:2), predictive("pois", lambda = 3), predictive("norm", lower = 0),
    predictive_quantiles(c(1, 2, 4), c(0.1, 0.5, 0.9)), predictive_draws(1:7),
    predict(fit, standard_normal()), predictive("norm", mean = NA), predictive("norm", mean = 9)
  )
}

test_that("joining and indexing keep each forecast exactly", {
  parts <- mixed_vector()
  x <- do.call(c, parts)
  expected <- do.call(rbind, lapply(parts, quantile))
  expect_identical(quantile(x), expected)
  for (i in list(9:1, c(2, 2, 5), -1, c(TRUE, FALSE), c(1, NA), 20, 0)) {
    expect_identical(quantile(x[i]), expected[seq_along(x)[i], , drop = FALSE])
  }
  expect_identical(x[1:2], parts[[1L]])
  expect_identical(x[[3L]], parts[[2L]])
  expect_identical(do.call(c, as.list(x)), x)
  expect_identical(quantile(rep(x, each = 2)), expected[rep(1:9, each = 2), ])
  expect_identical(unserialize(serialize(x, NULL)), x)
})

test_that("assignment replaces, extends and blanks", {
  x <- predictive("norm", mean = 1:3)
  x[2] <- predictive("pois", lambda = 7)
  x[[5]] <- predictive("exp", rate = 2)
  x[1] <- NA
  expect_equal(mean(x), c(NA, 7, 3, NA, 0.5))
  length(x) <- 2
  expect_equal(mean(x), c(NA, 7))
  x[] <- standard_normal()
  expect_equal(mean(x), c(0, 0))
  expect_refusal(x[1] <- 3, "cannot be joined")
  expect_refusal(x[1:2] <- standard_normal(3L), "length 1 or 2")
  expect_refusal(x[[1:2]] <- standard_normal(), "one element")
  expect_refusal(x[c(-1, 1)], "index")
  expect_refusal(x[1, 1], "one dimension")
})

test_that("names follow the forecasts", {
  x <- stats::setNames(predictive("norm", mean = 1:2), c("a", "b"))
  expect_identical(mean(c(x, x)[c("b", "a")]), c(b = 2, a = 1))
  expect_identical(rownames(quantile(x)), c("a", "b"))
})

test_that("forecasts of one shape share their storage", {
  x <- do.call(c, lapply(1:200, function(i) predictive("norm", mean = i)))
  expect_identical(x, predictive("norm", mean = 1:200))
  expect_lt(object.size(predictive("norm", mean = 1:1e4)[1:2]), 3000)
})

test_that("forecasts are columns of data frames", {
  x <- do.call(c, mixed_vector())
  table <- data.frame(id = seq_along(x), forecast = x)
  both <- rbind(table[9:5, ], table[1:4, ])
  expect_identical(mean(both$forecast), mean(x)[both$id])
  expect_output(print(table), "pois(3)", fixed = TRUE)
  expect_output(str(table), "predictive [1:9]", fixed = TRUE)
  expect_equal(summary(predictive("norm", mean = 1:3))[["Max. median"]], 3)
})

test_that("equal forecasts are duplicates", {
  x <- c(predictive("norm", mean = c(1, 2, 1)), predictive_draws(rbind(1:3, 1:3, 2:4)), NA)
  expect_identical(duplicated(x), c(FALSE, FALSE, TRUE, FALSE, TRUE, FALSE, FALSE))
  expect_length(unique(x), 5L)
})

test_that("forecasts print as what they are", {
  x <- do.call(c, mixed_vector())
  expect_identical(format(x)[c(1, 3:8)], c(
    "norm(1, 1)", "pois(3)", "norm(0, 1)[0, Inf]", "quantiles(3, median 2)", "draws(7, median 4)",
    "affine(median -0.704, 90% -2.73 to 1.32)", "NA"
  ))
  expect_identical(
    as.character(predictive("gamma", shape = 2, rate = c(4, NA))), c("gamma(2|scale=0.25)", NA)
  )
  expect_output(print(standard_normal(25L)), "<predictive\\[25\\]>.*and 5 more")
})

test_that("a repaired forecast prints as what it is now", {
  x <- predictive("norm", mean = 100, sd = 1)
  # The map's shift is 5 and its scale 2.
  repaired <- predict(recalibrate(x, rep(c(103, 107), 20L), "affine"), x)
  expect_identical(format(repaired), "affine(median 105, 90% 102 to 108)")
  expect_identical(format(-repaired), "affine(median -105, 90% -108 to -102)")
})

test_that("a summary shows medians and intervals, and keeps its elements", {
  x <- predictive("norm", mean = c(1, 2, 6, NA))
  expect_equal(summary(x)[["Mean median"]], 3)
  text <- capture.output(print(summary(x)))
  expect_match(text[[1L]], "4 forecasts (1 missing)", fixed = TRUE)
  expect_match(text, "^Width of 90% interval +3.2897", all = FALSE)
  expect_match(text, "^Median +1.0+ +1.50+ +2.0+ +4.0+ +6.0+$", all = FALSE)
  column <- summary(data.frame(x = x))
  expect_match(column, "Highest median *:6", all = FALSE)
  expect_false(any(grepl("Mean median", c(text, column))))
  curves <- predictive_survival(cbind(c(0.25, 0.25, 0.25, 0.9, 0.9)), 2)
  expect_output(print(summary(curves)), "5 forecasts\\..*\nMedian +1.0+ +1.0+ +1.0+ +NA +NA")
})

test_that("a count's quantile at its own probability is that count, where that nears 1", {
  x <- predictive("pois", lambda = 2)
  k <- as.double(0:20)
  expect_identical(qpredictive(ppredictive(k, x), x), k)
  expect_identical(as.vector(quantile(x, ppredictive(k, x))), k)
  y <- predictive("pois", lambda = 30)
  expect_identical(qpredictive(ppredictive(k, y, FALSE), y, FALSE), k)
})

test_that("any family can be declared whole", {
  x <- predictive("norm", mean = 2.2, lower = 0, discrete = TRUE)
  expect_equal(dpredictive(0:2, x), diff(c(0, pnorm(0:2 + 0.5, 2.2))))
  expect_identical(predictive("pois", lambda = 2, discrete = TRUE), predictive("pois", lambda = 2))
  expect_refusal(predictive("beta", shape1 = 1, shape2 = 1, discrete = TRUE), "binom")
  expect_refusal(predictive("norm", discrete = NA), "`discrete`")
  expect_refusal(predictive("point", location = 1, lower = 0.5, discrete = TRUE), "whole")
  set.seed(1)
  centre <- runif(200L, 1, 20)
  points <- predictive("point", location = centre, lower = 0, discrete = TRUE)
  y <- rpois(200L, centre)
  for (method in c("emos", "idr")) {
    quantiles <- quantile(predict(recalibrate(points, y, method), points))
    expect_identical(quantiles, pmax(round(quantiles), 0))
    expect_gt(mean(quantiles[, 5L] - quantiles[, 1L]), 5)
  }
})

test_that("forecasts never pass for numbers", {
  x <- standard_normal(2L)
  for (use in list(function(x) x > 1, abs, sum, as.numeric, as.integer, sort)) {
    expect_refusal(use(x), "not numbers")
  }
  expect_refusal(recalibrate(x, x), "`y` must be numeric")
})

test_that("damage is caught", {
  x <- predictive("norm", mean = 1:2)
  joined <- c(unclass(x), unclass(predictive("norm", mean = 5:6)))
  attributes(joined) <- attributes(x)
  expect_refusal(mean(joined), "dropped its parameters")
  expect_refusal(mean(`attr<-`(x, "format", storage_format + 1L)), "newer version")
  attr(x, "blocks")[[1L]]$data$sd[[1L]] <- -1
  expect_refusal(mean(x), "damaged")
})
