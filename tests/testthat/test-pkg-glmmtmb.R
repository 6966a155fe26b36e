skip_if_not_installed("glmmTMB")

test_that("without random effects, each family gives the model's own likelihood", {
  skip_on_cran()
  set.seed(1)
  data <- simulated_predictors(200)
  data$count <- rnbinom(200, 2, mu = 5 * data$exposure * exp(data$x)) * rbinom(200, 1, 0.7)
  data$size <- rgamma(200, 5, 5 / exp(data$x))
  data$x[[5L]] <- NA
  agrees <- function(model, y) {
    scores <- dpredictive(y, as_predictive(model, data), log = TRUE)
    expect_equal(sum(scores[-5L]), -model$fit$objective, tolerance = 1e-6)
  }
  agrees(y = data$count, glmmTMB::glmmTMB(
    count ~ x, data, glmmTMB::nbinom1, ziformula = ~g, dispformula = ~x, offset = log(exposure),
    na.action = na.exclude, se = FALSE
  ))
  agrees(glmmTMB::glmmTMB(size ~ x, data, Gamma("log"), dispformula = ~g, se = FALSE), data$size)

  model <- glmmTMB::glmmTMB(size ~ x, data, dispformula = ~ x + offset(log(exposure)))
  new <- data[1:4, ]
  predicted <- predict(model, new, se.fit = TRUE)
  sd <- sqrt(predict(model, new, type = "disp")^2 + predicted$se.fit^2)
  expected <- qnorm(0.9, predicted$fit, sd)
  expect_equal(qpredictive(0.9, as_predictive(model, new)), unname(expected), tolerance = 0.002)
})

test_that("glmmTMB's models conform, in known groups and new ones", {
  skip_on_cran()
  set.seed(1)
  formula <- y ~ x + offset(log(exposure)) + diag(x | id)
  rows <- simulated_groups(function(d) rnorm(nrow(d), d$eta, exp(d$x / 2)), 120L)
  model <- glmmTMB::glmmTMB(formula, rows$train, dispformula = ~x, se = FALSE)
  expect_conforming_mixed(model, rows, glmmTMB::VarCorr(model)$cond$id, log_link = FALSE)

  rows <- simulated_groups(function(d) {
    rnbinom(nrow(d), 4, mu = 3 * exp(d$eta)) * rbinom(nrow(d), 1, plogis(1 + d$x))
  }, 120L)
  model <- glmmTMB::glmmTMB(formula, rows$train, glmmTMB::nbinom2, ziformula = ~x, se = FALSE)
  expect_conforming_mixed(model, rows, glmmTMB::VarCorr(model)$cond$id)
})

test_that("the chance of an extra zero is averaged over new groups", {
  skip_on_cran()
  set.seed(1)
  data <- data.frame(site = rep(1:20, 15))
  data$y <- rpois(300, 30) * rbinom(300, 1, plogis(rnorm(20, 1, 2))[data$site])
  model <- glmmTMB::glmmTMB(y ~ 1, data, poisson, ziformula = ~ (1 | site), se = FALSE)
  sd <- sqrt(c(glmmTMB::VarCorr(model)$zi$site))
  average <- integrate(function(b) plogis(b) * dnorm(b, glmmTMB::fixef(model)$zi, sd), -Inf, Inf)
  expect_equal(
    dpredictive(0, as_predictive(model, data.frame(site = c(3, 99)))),
    c(predict(model, type = "zprob")[[3L]], average$value), tolerance = 1e-5
  )
})

test_that("what glmmTMB fits and the forms cannot hold is refused", {
  skip_on_cran()
  refused <- function(pattern, ...) {
    model <- suppressWarnings(glmmTMB::glmmTMB(data = mtcars, se = FALSE, ...))
    expect_error(as_predictive(model, mtcars), pattern, class = "recalibrate_error")
  }
  refused("truncated_poisson", carb ~ wt, family = glmmTMB::truncated_poisson)
  refused("zero-inflated", vs ~ wt, ziformula = ~1)
})
