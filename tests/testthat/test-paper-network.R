skip_on_cran() # These tests run a compiler.

paper <- paper_scripts()
exact <- paper$compile_network(paper_file("network.c"), flags = "-O1", precision = "double")
single <- paper$compile_network(paper_file("network.c"), flags = "-O2")

# 70 cases fill one chunk and leave a second that is not a whole number of tiles.
set.seed(1)
inputs <- rbind(matrix(rnorm(3 * 70), 3), 1)
target <- rnorm(70)
weights <- paper$initial_weights(3)
block <- rep(1:6, c(4 * 128, 128 * 128, 128, 128, 128, 2))
step <- c(0.1, 0.2, 0.05, 0)

slow_forward <- function(weights, inputs) {
  w <- split(weights, block)
  hidden <- pmax(matrix(w[[1]], 128) %*% inputs, 0)
  hidden <- pmax(matrix(w[[2]], 128) %*% hidden + w[[3]], 0)
  raw <- colSums(hidden * w[[5]]) + w[[6]][2]
  cbind(colSums(hidden * w[[4]]) + w[[6]][1], 0.1 + 0.9 * log(1 + exp(raw)))
}

slow_losses <- function(inputs) {
  out <- slow_forward(weights, inputs)
  -dnorm(target, out[, 1], out[, 2], log = TRUE) - log(2 * pi) / 2
}

gradient <- function(weights, dropout = FALSE, step = NULL, routines = exact) {
  out <- .Call(routines$gradient, weights, inputs, target, dropout, step, 7L)
  setNames(out, c("loss", "slope"))
}

test_that("the forward pass and the loss match plain R", {
  expect_equal(.Call(exact$predict, weights, inputs, FALSE, 1L), slow_forward(weights, inputs))
  expect_equal(gradient(weights)$loss, mean(slow_losses(inputs)))
})

test_that("every layer's gradient matches finite differences", {
  set.seed(2)
  for (dropout in c(FALSE, TRUE)) {
    for (adversary in list(NULL, step)) {
      slope <- gradient(weights, dropout, adversary)$slope
      for (layer in 1:6) {
        nudge <- 1e-8 * rnorm(length(weights)) * (block == layer)
        change <- gradient(weights + nudge, dropout, adversary)$loss -
          gradient(weights - nudge, dropout, adversary)$loss
        expect_equal(change / 2e-8, sum(slope * nudge) / 1e-8, tolerance = 1e-4)
      }
      expect_equal(gradient(weights, dropout, adversary, single)$slope, slope, tolerance = 1e-4)
    }
  }
})

test_that("adversarial training adds the loss of inputs moved uphill", {
  uphill <- t(vapply(1:4, function(k) {
    nudge <- 1e-7 * (1:4 == k)
    sign(slow_losses(inputs + nudge) - slow_losses(inputs - nudge))
  }, target))
  expected <- mean(slow_losses(inputs) + slow_losses(inputs + step * uphill))
  expect_equal(gradient(weights, step = step)$loss, expected)
  expect_equal(paper$adversarial_step(rbind(c(-1, 3, 0), 1)), c(0.04, 0))
})

test_that("dropout keeps half of each layer's units and doubles them", {
  # Every unit is 1 before dropout, so the mean is (2 B / 128) (2 B' / 128) with binomial B and B'.
  flat <- c(rep(0:1, c(3, 1) * 128), c(1 / 128, 0, 1 / 128, 0, 0)[block[block > 1] - 1])
  means <- .Call(exact$predict, flat, matrix(1, 4, 4000), TRUE, 3L)[, 1]
  expect_equal(mean(means), 1, tolerance = 0.01)
  expect_equal(var(means) / ((1 + 1 / 128)^2 - 1), 1, tolerance = 0.1)
})

test_that("training is Adam", {
  expected <- weights
  first <- second <- 0
  for (t in 1:3) {
    slope <- gradient(expected)$slope
    first <- 0.9 * first + 0.1 * slope
    second <- 0.999 * second + 0.001 * slope^2
    expected <- expected - 0.01 * first / (1 - 0.9^t) / (sqrt(second / (1 - 0.999^t)) + 1e-8)
  }
  expect_equal(.Call(exact$train, weights, inputs, target, FALSE, NULL, 1L, 3, 512, 0.01), expected)
})

test_that("passes pool into one normal", {
  expect_equal(
    paper$pool_normals(rbind(c(0, 3, 6)), rbind(c(2, 4, 6))), data.frame(mean = 3, sd = 5)
  )
})

test_that("both models learn a mean and a spread in the target's units", {
  set.seed(3)
  x <- cbind(runif(400, 0, 10), constant = 5)
  y <- 100 + 4 * x[, 1] + rnorm(400, sd = 1 + x[, 1])
  for (model in c("dropout", "ensemble")) {
    fit <- paper$train_model(single, x, y, model, epochs = 12, batch_size = 128)
    forecast <- paper$predict_model(single, fit, cbind(c(2, 8), 5))
    expect_lt(max(abs(forecast$mean - c(108, 132))), 4)
    expect_lt(max(abs(log(forecast$sd / c(3, 9)))), log(2))
  }
})
