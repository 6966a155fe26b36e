imputed_rows <- function(n = 300L, m = 5L) {
  z <- rnorm(n)
  y <- runif(n) < plogis(z)
  gone <- seq_len(n) <= n / 2
  p <- plogis(c(replicate(m, replace(z, gone, (0.8 * y - 0.4 + rnorm(n, sd = 0.9))[gone]))))
  data.frame(p, y, set = rep(seq_len(m), each = n))
}

test_that("reports are pooled by Rubin's rules, as mice pools them", {
  skip_if_not_installed("mice")
  set.seed(1)
  rows <- imputed_rows()
  pooled <- calibration_report(y ~ p, rows, imputation = set)
  expect_equal(pooled$n, 300)
  each <- confint(calibration_report(y ~ p, rows, by = set))
  for (measure in c("slope", "oe_ratio")) {
    own <- each[each$measure == measure, ]
    logged <- measure == "oe_ratio"
    if (logged) own[c("estimate", "se")] <- list(log(own$estimate), own$se / own$estimate)
    peer <- mice::pool.scalar(own$estimate, own$se^2, n = 300, k = 1)
    limits <- peer$qbar + c(0, -1, 1) * qt(0.975, peer$df) * sqrt(peer$t)
    got <- unlist(confint(pooled, measure)[c("estimate", "lower", "upper")], use.names = FALSE)
    expect_equal(got, if (logged) exp(limits) else limits, tolerance = 1e-6)
  }
  expect_match(printed(summary(pooled)), "5 imputed data sets were pooled")
})

test_that("identical sets give the single set's results", {
  set.seed(2)
  one <- imputed_rows(m = 1L)
  long <- cbind(one[rep(1:300, 3L), c("p", "y")], set = rep(1:3, each = 300L))
  report <- calibration_report(y ~ p, long, imputation = set)
  expect_equal(c(report), c(calibration_report(y ~ p, one)))
  for (type in c("smooth", "isotonic", "decision")) {
    curve <- calibration_curve(y ~ p, long, imputation = set, type = type)
    expect_equal(c(curve), c(calibration_curve(y ~ p, one, type = type)))
  }
  expect_equal(calibration_error(y ~ p, long, imputation = set), calibration_error(y ~ p, one))
  fit <- recalibrate(y ~ p, long, "platt", imputation = set)
  expect_equal(coef(fit), coef(recalibrate(y ~ p, one, "platt")))
  expect_equal(vcov(fit), vcov(recalibrate(y ~ p, one, "platt")))
  expect_equal(nobs(fit), 300)
})

test_that("a pooled band and update are less sure than one set's", {
  set.seed(4)
  rows <- imputed_rows()
  width <- function(curve) mean(curve$upper - curve$lower)
  first <- rows[rows$set == 1L, ]
  expect_gt(
    width(calibration_curve(y ~ p, rows, imputation = set, type = "smooth")),
    1.15 * width(calibration_curve(y ~ p, first, type = "smooth"))
  )
  each <- lapply(split(rows, rows$set), function(set) glm(y ~ qlogis(p), binomial, set))
  total <- Reduce(`+`, lapply(each, vcov)) / 5 + 1.2 * cov(t(sapply(each, coef)))
  fit <- recalibrate(y ~ p, rows, "platt", shrink = FALSE, imputation = set)
  expect_equal(vcov(fit), total, tolerance = 1e-4, ignore_attr = TRUE)
})

test_that("a mids object stands for its completed sets", {
  skip_if_not_installed("mice")
  set.seed(4)
  imputed <- mice::mice(airquality, m = 3L, maxit = 2L, printFlag = FALSE)
  long <- mice::complete(imputed, "long")
  formula <- Temp > 80 ~ plogis((Ozone - 45) / 15)
  expect_equal(
    quietly(calibration_report(formula, imputed)),
    quietly(calibration_report(formula, long, imputation = .imp))
  )
})

test_that("sets that are not copies of the same rows are refused", {
  set.seed(5)
  rows <- imputed_rows(m = 3L)
  expect_refusal(calibration_report(y ~ p, rows[-1L, ], imputation = set), "same rows")
  expect_refusal(recalibrate(y ~ p, rows[order(rows$p), ], imputation = set), "Sort each")
  expect_refusal(recalibrate(y ~ p, rows, imputation = set, folds = rows$set), "same fold")
  original <- transform(rows, set = set - 1L, p = replace(p, 1:5, NA))
  expect_refusal(calibration_report(y ~ p, original, imputation = set, na.rm = TRUE), "Set 0")
})

test_that("predictions for only one of the sets are refused", {
  expect_refusal(
    calibration_curve(1:4 / 5, rep(0:1, 4L), imputation = rep(1:2, each = 4L), na.rm = TRUE), "`x`"
  )
})
