skip_if_not_installed("lme4")

test_that("lmer() gives the textbook predictor's variance, for any mix of known and new groups", {
  set.seed(1)
  data <- data.frame(x = runif(120), school = rep(1:6, each = 20), class = c("p", "q"), rater = 1:5)
  data$w <- runif(120, 1, 3)
  data$y <- rnorm(6)[data$school] * (1 + data$x) + rnorm(5)[data$rater] +
    rnorm(12)[interaction(data$school, data$class)] + rnorm(120, data$x, 0.5)
  model <- lme4::lmer(y ~ x + (x || school) + (1 | school:class) + (1 | rater), data, weights = w)
  new <- data.frame(
    x = c(0.5, 2, -1, 1), school = c(1, 2, 9, 9), class = c("p", "z", "p", "p"), rater = c(2:4, 0)
  )
  # Universal kriging, with every row's covariance written out.
  both <- rbind(data[names(new)], new)
  same <- function(x) outer(x, x, "==")
  parts <- as.data.frame(lme4::VarCorr(model))
  v <- function(group, term = "(Intercept)") {
    parts$vcov[grepl(group, parts$grp) & parts$var1 %in% term]
  }
  shared <- same(both$school) * (v("^school(.1)?$") + v("^school(.1)?$", "x") * both$x %o% both$x) +
    same(paste(both$school, both$class)) * v("class") + same(both$rater) * v("rater")
  old <- 1:120
  design <- cbind(1, both$x)
  system <- rbind(
    cbind(shared[old, old] + diag(sigma(model)^2 / data$w), design[old, ]),
    cbind(t(design[old, ]), matrix(0, 2L, 2L))
  )
  target <- rbind(shared[old, -old], t(design[-old, ]))
  weights <- solve(system, target)
  sd <- sqrt(diag(shared)[-old] + sigma(model)^2 / 2 - colSums(weights * target))
  x <- as_predictive(model, new, weights = 2)
  expect_equal(mean(x), drop(data$y %*% weights[old, ]), tolerance = 1e-6)
  scales <- vapply(as.list(x), function(one) rev(forecast_blocks(one)[[1L]]$data)[[1L]], 1)
  expect_equal(scales, sd, tolerance = 1e-6)
  expect_refusal(as_predictive(model, new), "with weights")
})

test_that("formulas are rebuilt with their factors, bases and offsets", {
  data <- transform(lme4::sleepstudy, late = ifelse(Days > 4, "yes", "no"), third = gl(3, 1, 180))
  data$Days[[3L]] <- NA
  contrasts(data$third) <- contr.sum(3)
  data$twice <- 2 * data$Days
  fit <- function(formula, ...) {
    suppressWarnings(suppressMessages(lme4::lmer(formula, data, na.action = na.exclude, ...)))
  }
  models <- list(
    fit(Reaction ~ splines::ns(Days, 2) + third + (scale(Days) | Subject)),
    fit(Reaction ~ late + Days + (0 + late | Subject), contrasts = list(late = "contr.helmert")),
    fit(Reaction ~ offset(Days) + (1 | Subject / late) + (third | Subject)),
    suppressMessages(lme4::lmer(
      Reaction ~ Days + twice + (1 | Subject), data, offset = sqrt(Days), na.action = na.exclude
    ))
  )
  dotted <- lme4::lmer(Reaction ~ . - Subject + (1 | Subject), data[1:3], na.action = na.exclude)
  at <- c(100L, 3L, 7L, 20L)
  new <- transform(data[at, ], third = as.character(third), Subject = as.double(paste(Subject)))
  for (model in c(dotted, models)) {
    expect_equal(mean(as_predictive(model, new)), unname(fitted(model)[at]))
  }
  expect_warning(x <- as_predictive(model, replace(new, "twice", 18)), "determine 1 row")
  expect_equal(is.na(x), c(FALSE, TRUE, TRUE, FALSE))
  expect_true(is.na(as_predictive(model, replace(new[1L, ], "Subject", NA))))
  expect_error(as_predictive(models[[2L]], replace(new, "late", "soon")), "never saw")
})

test_that("ids are matched by value", {
  labels <- data.frame(id = factor(100000L))
  expect_equal(match_group_rows(data.frame(id = c(1e5, 3)), labels), c(1L, NA))
  long <- data.frame(id = 1e15 + 1:2)
  expect_equal(match_group_rows(long[2:1, , drop = FALSE], long), 2:1)
  pairs <- data.frame(a = c("x y", "x"), b = c("z", "y z"))
  expect_equal(match_group_rows(pairs, pairs), 1:2)
})

test_that("lme4's models conform, in known groups and new ones", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  set.seed(1)
  formula <- y ~ x + offset(log(exposure)) + (x | id)
  rows <- simulated_groups(function(d) rnorm(nrow(d), d$eta, 0.7 / sqrt(d$exposure)))
  model <- lme4::lmer(formula, rows$train, weights = exposure)
  expect_conforming_mixed(model, rows, lme4::VarCorr(model)$id, log_link = FALSE, weighted = TRUE)

  rows <- simulated_groups(function(d) rpois(nrow(d), exp(d$eta)))
  model <- lme4::glmer(formula, rows$train, poisson, nAGQ = 0L)
  expect_conforming_mixed(model, rows, lme4::VarCorr(model)$id)

  rows <- simulated_groups(function(d) rnbinom(nrow(d), 3, mu = exp(d$eta)))
  model <- lme4::glmer(formula, rows$train, MASS::negative.binomial(3), nAGQ = 0L)
  expect_conforming_mixed(model, rows, lme4::VarCorr(model)$id)
})

test_that("what lme4 fits and the forms cannot hold is refused", {
  refused <- function(formula, family, pattern) {
    model <- suppressMessages(lme4::glmer(formula, mtcars, family, nAGQ = 0L))
    expect_error(as_predictive(model, mtcars), pattern, class = "recalibrate_error")
  }
  refused(am ~ wt + (1 | cyl), binomial, "classifier")
  refused(mpg ~ wt + (1 | cyl), Gamma("log"), "\"Gamma\"")
  refused(carb ~ wt + (1 | cyl), poisson("sqrt"), "link \"sqrt\"")
  refused(mtcars$carb ~ mtcars$wt + (1 | cyl), poisson, "outside `newdata`")
})

test_that("a new group among few gets the t interval of a sample of groups", {
  set.seed(1)
  data <- data.frame(id = rep(1:5, each = 10L), dose = rep(c(1, 2, 4, 5, 7), each = 10L))
  log_mean <- 9 + rnorm(5L, sd = 0.5)[data$id]
  data$y <- rpois(50L, exp(log_mean))
  data$log_y <- log(data$y)
  groups <- aggregate(log_y ~ id + dose, data, mean)
  new <- data.frame(id = 0, dose = 3)
  textbook <- function(formula) {
    unname(predict(lm(formula, groups), new, interval = "prediction", level = 0.8)[, -1L])
  }
  ends <- function(model) c(confint(as_predictive(model, new), level = 0.8))
  for (reml in c(TRUE, FALSE)) {
    model <- lme4::lmer(log_y ~ dose + (1 | id), data, REML = reml)
    expect_equal(ends(model), textbook(log_y ~ dose), tolerance = 1e-3)
  }
  model <- lme4::glmer(y ~ (1 | id), data, poisson, nAGQ = 0L)
  expect_equal(diff(log(ends(model))), diff(textbook(log_y ~ 1)), tolerance = 0.03)
})
