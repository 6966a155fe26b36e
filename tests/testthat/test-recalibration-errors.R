test_that("coefficients have glm()'s covariance and intervals", {
  set.seed(1)
  p <- runif(400L)
  y <- runif(400L) < p^1.5
  peers <- list(
    intercept = y ~ offset(qlogis(p)), platt = y ~ qlogis(p), beta = y ~ log(p) + I(-log1p(-p))
  )
  for (method in names(peers)) {
    fit <- recalibrate(p, y, method, shrink = FALSE)
    peer <- glm(peers[[method]], binomial, control = list(epsilon = 1e-12))
    expect_equal(vcov(fit), vcov(peer), tolerance = 1e-4, ignore_attr = TRUE)
    expect_equal(
      unname(confint(fit, level = 0.9)), unname(confint.default(peer, level = 0.9)),
      tolerance = 1e-4
    )
    expect_identical(dimnames(confint(fit)), list(names(coef(fit)), c("2.5 %", "97.5 %")))
  }
  slope <- glm(y ~ 0 + qlogis(p), binomial)
  temperature <- recalibrate(p, y, "temperature", shrink = FALSE)
  expect_equal(c(vcov(temperature)), c(vcov(slope)) / coef(slope)[[1L]]^4, tolerance = 1e-3)
  grouped <- recalibrate(p, y, "platt", by = rep(1:2, 200L))
  expect_equal(
    vcov(grouped)[3:4, 3:4], vcov(recalibrate(p[1:200 * 2], y[1:200 * 2], "platt")),
    ignore_attr = TRUE
  )
  expect_refusal(vcov(recalibrate(p, y)), "no standard errors.*platt")
})

test_that("a reader can compute a risk from the printed equation", {
  right_side <- function(fit, start) {
    str2lang(sub(".* = ", "", grep(start, capture.output(fit), value = TRUE, fixed = TRUE)))
  }
  set.seed(2)
  p <- runif(300L)
  y <- runif(300L) < p^2
  for (method in c("intercept", "platt", "temperature", "beta")) {
    fit <- recalibrate(p, y, method)
    logit <- eval(right_side(fit, "logit(new risk)"), list(logit = qlogis, risk = 0.3))
    expect_equal(plogis(logit), predict(fit, 0.3), tolerance = 1e-3)
  }
  skip_if_not_installed("survival")
  rate <- exp(rnorm(500L))
  time <- rweibull(500L, 1.3, rate^-0.6)
  fit <- recalibrate(predictive("exp", rate = rate), survival::Surv(pmin(time, 3), time < 3), "cox")
  text <- paste(capture.output(fit), collapse = " ")
  points <- regmatches(text, gregexpr("(?<=A\\()[0-9.]+|(?<=\\)=)[0-9.]+", text, perl = TRUE))[[1L]]
  points <- cbind(0, matrix(as.double(points), 2L))
  guarded <- function(t) 0.99 * 0.4 * t + 0.01 * approx(points[1L, ], points[2L, ], t)$y
  hazard <- exp(eval(right_side(fit, "  L = "), list(G = guarded, t = 1)))
  expect_equal(
    -expm1(-hazard), ppredictive(1, predict(fit, predictive("exp", rate = 0.4))), tolerance = 2e-3
  )
  expect_equal(sqrt(vcov(fit)[["slope", "slope"]]), confint(calibration_report(
    predictive("exp", rate = rate), survival::Surv(pmin(time, 3), time < 3)
  ), "slope")$se, tolerance = 0.03)
})
