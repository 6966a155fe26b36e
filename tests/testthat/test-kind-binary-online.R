binary_loss <- function(p, y, rows = seq_along(y)) -mean(stats::dbinom(y, 1L, p, log = TRUE)[rows])

test_that("a right classifier is left alone, and a break is mended", {
  set.seed(1)
  logit <- rnorm(2000L, 0, 2)
  truth <- plogis(ifelse(1:2000 <= 1000L, logit, logit / 3 + 1))
  y <- rbinom(2000L, 1L, truth)
  p <- run_online(plogis(logit), y, steps = 3)
  expect_lt(binary_loss(p, y, 1:1000) / binary_loss(truth, y, 1:1000), 1.005)
  expect_lt(binary_loss(p, y, 1401:2000) / binary_loss(truth, y, 1401:2000), 1.03)
})

test_that("scores, labels and two columns give what probabilities give", {
  set.seed(2)
  logit <- rnorm(200L)
  y <- rbinom(200L, 1L, plogis(logit + 2))
  p <- run_online(plogis(logit), y)
  labels <- c("no", "yes")[y + 1L]
  expect_equal(run_online(logit, y, input = "score"), p)
  expect_equal(run_online(plogis(-logit), labels, event = "no"), 1 - p)
  columns <- data.frame(yes = plogis(logit), no = plogis(-logit))
  expect_equal(run_online(columns, labels), data.frame(yes = p, no = 1 - p))
  expect_equal(run_online(columns, labels, event = "yes"), data.frame(yes = p, no = 1 - p))
})

test_that("many classes learn their temperature, and sum to 1", {
  set.seed(3)
  logits <- matrix(rnorm(600L * 8L), 600L, dimnames = list(NULL, letters[1:8]))
  truth <- proportions(exp(logits), 1L)
  y <- apply(truth, 1L, function(p) sample(8L, 1L, prob = p))
  p <- run_online(3 * logits, letters[y], input = "score")
  loss <- function(p) -mean(log(p[cbind(201:600, y[201:600])]))
  expect_lt(loss(p) / loss(truth), 1.04)
  expect_equal(rowSums(p), rep(1, 600L))
  expect_identical(colnames(p), letters[1:8])
})

test_that("certainty that is wrong is mended, and one confident miss does not stop the learning", {
  set.seed(4)
  p <- rep(0:1, 200L)
  y <- rbinom(400L, 1L, 0.2 + 0.6 * p)
  expect_equal(run_online(p, y)[399:400], c(0.2, 0.8), tolerance = 0.15)
  p <- rep(0.5, 1200L)
  y <- replace(rbinom(1200L, 1L, rep(c(0.5, 0.9), each = 600L)), 600L, 1L)
  learnt <- function(p) mean(run_online(p, y)[1001:1200]) - 0.5
  expect_gt(learnt(replace(p, 600L, 1e-300)), max(0.9 * learnt(p), 0.3))
})

test_that("a long queue of unrelated rows is no bar to learning", {
  set.seed(5)
  y <- rbinom(5000L, 1L, 0.7)
  expect_gt(mean(run_online(rep(0.5, 5000L), y, steps = 300)[4001:5000]), 0.6)
})
