# Extracted from test-pkg-lme4.R:56

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "recalibrate", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
skip_if_not_installed("lme4")

# test -------------------------------------------------------------------------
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
