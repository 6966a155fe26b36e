test_that("the temperature minimises the log loss, also from a subsample's start", {
  set.seed(1)
  for (size in list(c(200, 3), c(9000, 120))) {
    sample <- multiclass_sample(size[1], paste0("c", seq_len(size[2])))
    fit <- plain_fit(sample$z, sample$y, "temperature", input = "score")
    p <- row_softmax(sample$z / coef(fit))
    truth <- sample$z[cbind(seq_along(sample$y), sample$y)]
    expect_equal(mean(rowSums(p * sample$z)), mean(truth), tolerance = 1e-9)
    expect_equal(predict(fit, sample$z), p)
    expect_equal(coef(plain_fit(sample$p, sample$y, "temperature")), coef(fit))
  }
  two <- plain_fit(cbind(`0` = 1 - p8, `1` = p8), y8, "temperature")
  expect_equal(coef(two), c(temperature = 2))
})

test_that("the scores' scale, offset and masks do not upset the temperature", {
  set.seed(2)
  sample <- multiclass_sample(200)
  temperature <- function(z) coef(recalibrate(z, sample$y, "temperature", input = "score"))
  expect_equal(temperature(sample$z * 1e200) / 1e200, temperature(sample$z))
  expect_equal(temperature(sample$z + 1000 * (1:200)), temperature(sample$z))
  expect_equal(temperature(cbind(sample$z, d = -1e9)), temperature(sample$z))
})

test_that("no penalty solves the likelihood equations, and a heavy one leaves the temperature", {
  set.seed(3)
  sample <- multiclass_sample(400)
  outcomes <- outer(sample$y, levels(sample$y), "==")
  residuals <- function(method) outcomes - predict(plain_fit(sample$p, sample$y, method), sample$p)
  expect_lt(max(abs(crossprod(cbind(1, log(sample$p)), residuals("matrix")))), 1e-3)
  own <- residuals("vector")
  expect_lt(max(abs(colSums(cbind(own, log(sample$p) * own)))), 1e-3)
  tempered <- predict(recalibrate(sample$p, sample$y, "temperature"), sample$p)
  heavy <- recalibrate(sample$p, sample$y, "matrix", penalty = 1e10)
  expect_equal(predict(heavy, sample$p), tempered, tolerance = 1e-6)
  expect_refusal(recalibrate(sample$p, sample$y, "vector", penalty = -1), "`penalty`")
})

test_that("the coefficients reproduce matrix scaling", {
  set.seed(4)
  sample <- multiclass_sample(200)
  fit <- recalibrate(sample$p, sample$y, "matrix")
  coefs <- coef(fit)
  x <- log(sample$p) / coefs[["temperature"]]
  logits <- sapply(colnames(x), function(to) {
    coefs[[paste0("intercept:", to)]] + x %*% coefs[paste0("slope:", to, ":", colnames(x))]
  })
  expect_equal(predict(fit, sample$p), row_softmax(logits))
})

test_that("one against the rest is the binary method, renormalised", {
  set.seed(5)
  sample <- multiclass_sample(150)
  for (method in c("platt", "isotonic")) {
    each <- sapply(levels(sample$y), function(class) {
      predict(recalibrate(sample$p[, class], sample$y == class, method), sample$p[, class])
    })
    expect_equal(predict(recalibrate(sample$p, sample$y, method), sample$p), each / rowSums(each))
  }
})

test_that("a class that never occurs keeps its column and a positive probability", {
  set.seed(6)
  sample <- multiclass_sample(90)
  y <- replace(sample$y, sample$y == "c", "a")
  fits <- c(
    lapply(c(multiclass_names, "auto"), function(method) quietly(recalibrate(sample$p, y, method))),
    lapply(multiclass_names, function(method) plain_fit(sample$p, y, method))
  )
  for (fit in fits) {
    p <- predict(fit, sample$p)
    expect_true(all(p[, "c"] > 0))
    expect_equal(rowSums(p), rep(1, 90))
  }
})

test_that("separable and reversed classes are handled", {
  set.seed(7)
  sample <- multiclass_sample(60)
  top <- colnames(sample$p)[max.col(sample$p)]
  expect_gt(coef(expect_silent(recalibrate(sample$p, top, "temperature"))), 0.01)
  for (method in c("temperature", "vector", "matrix")) {
    expect_caution(recalibrate(sample$p, top, method, shrink = FALSE), "separate")
  }
  for (method in c("temperature", "vector", "isotonic", "auto")) {
    expect_caution(recalibrate(-sample$z, top, method, input = "score"), "wrong way")
  }
})

test_that("matrix scaling refuses too many classes", {
  p <- matrix(1 / 101, 12, 101)
  expect_refusal(recalibrate(p, factor(1:12, 1:101), "matrix"), "at most 100 classes")
})

test_that("the kernels' means and cumulants are those of the rows", {
  set.seed(6)
  z <- matrix(round(rnorm(1200L, 50), 1L), 300L)
  y <- sample(4L, 300L, TRUE)
  weights <- rexp(300L)
  logits <- z - apply(z, 1L, max)
  truth <- true_class(logits, y)
  rival <- apply(replace(logits, cbind(1:300, y), -Inf), 1L, max)
  found <- .Call(ffi_mean_logits, z, y, weights)
  means <- crossprod(weights, unname(cbind(truth, rival, rowMeans(logits)))) / sum(weights)
  expect_equal(found, list(means = drop(means), margins = abs(truth - rival)))

  p <- row_softmax(0.7 * z)
  centre <- rowSums(p * 0.7 * logits)
  m <- sapply(1:5, function(power) rowSums(p * (0.7 * logits - centre)^power))
  each <- cbind(centre, m[, 2:3], m[, 4L] - 3 * m[, 2L]^2, m[, 5L] - 10 * m[, 2L] * m[, 3L])
  for (stride in 1:2) {
    read <- weights * (0:299 %/% 128L %% stride == 0L)
    expected <- as.vector(crossprod(read, each)) / sum(read)
    expect_equal(.Call(ffi_softmax_cumulants, z, weights, 0.7, stride), expected)
  }
})
