test_that("a classifier is named as one, with the way to its probabilities", {
  for (package in c("MASS", "nnet", "ranger")) skip_if_not_installed(package)
  set.seed(1)
  forest <- function(...) ranger::ranger(Species ~ ., iris, num.trees = 2, num.threads = 1, ...)
  classifiers <- list(
    probs = nnet::multinom(Species ~ Sepal.Width, iris, trace = FALSE),
    probs = MASS::polr(Species ~ Sepal.Width, iris), posterior = MASS::lda(Species ~ ., iris),
    predictions = forest(), predictions = forest(probability = TRUE),
    probabilities = nnet::nnet(Species ~ ., iris, size = 1, maxit = 1, trace = FALSE),
    prob = structure(list(method = "class"), class = "rpart"),
    prob = structure(list(spec = list(mode = "classification")), class = c("_glm", "model_fit")),
    probabilities = structure(list(family = binomial()), class = c("svyglm", "glm", "lm"))
  )
  for (i in seq_along(classifiers)) {
    expect_error(
      as_predictive(classifiers[[i]], iris), paste0("is a classifier.*", names(classifiers)[[i]]),
      class = "recalibrate_error"
    )
  }
  regression <- structure(list(method = "anova"), class = "rpart")
  expect_error(as_predictive(regression, iris), "\"rpart\", which.*predictive\\(")
})

test_that("a subclass does not get its parent's distribution", {
  model <- glm(carb ~ wt, poisson, mtcars)
  for (class in c("svyglm", "glmrob", "geeglm", "scam")) {
    other <- structure(model, class = c(class, class(model)))
    expect_error(as_predictive(other, mtcars), class, class = "recalibrate_error")
  }
  expect_error(as_predictive(aov(mpg ~ wt + Error(cyl), mtcars), mtcars), "aovlist")
})

test_that("percentiles at 0 and 100 are named as the fault", {
  skip_if_not_installed("distributional")
  x <- distributional::dist_percentile(list(1:3), list(c(0, 50, 100)))
  expect_error(as_predictive(x), "percentiles at 0 or 100", class = "recalibrate_error")
})
