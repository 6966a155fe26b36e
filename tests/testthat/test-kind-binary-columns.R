two_classes <- function(n = 300) {
  sample <- binary_sample(n)
  list(
    p = sample$p, x = data.frame(yes = sample$p, no = 1 - sample$p),
    y = c("no", "yes")[sample$y + 1]
  )
}

test_that("two columns and an `event` give the results for that column", {
  set.seed(1)
  rows <- two_classes()
  for (x in list(rows$x, as.matrix(rows$x[2:1]))) {
    for (judge in list(calibration_report, calibration_curve, calibration_error)) {
      expect_equal(judge(x, rows$y, event = "yes"), judge(rows$p, rows$y, event = "yes"))
    }
  }
  for (method in c("auto", "platt", "intercept", "isotonic")) {
    fit <- recalibrate(rows$x, rows$y, method, event = "yes")
    p <- predict(recalibrate(rows$p, rows$y, method, event = "yes"), rows$p)
    expect_equal(predict(fit, rows$x[2:1]), data.frame(no = 1 - p, yes = p))
  }
  expect_equal(predict(fit, c(no = NA, yes = 0.2)), c(no = NA_real_, yes = NA))
  logits <- cbind(no = 3, yes = 3 + qlogis(rows$p))
  expect_equal(
    coef(recalibrate(logits, rows$y, "platt", event = "yes", input = "score")),
    coef(recalibrate(rows$p, rows$y, "platt", event = "yes"))
  )
  expect_equal(
    calibration_curve(rows$x, rows$y, event = "yes", classwise = TRUE)[1:3],
    calibration_curve(rows$x, rows$y, classwise = TRUE)[1:3]
  )
  expect_output(print(recalibrate(rows$x, rows$y, "temperature")), "Event: \"no\"")
  expect_refusal(recalibrate(rows$x, rows$y, event = "maybe"), "name one of two columns")
  skip_if_not_installed("generics")
  expect_equal(generics::augment(fit, cbind(id = 1, rows$x))$.calibrated_yes, p)
})

test_that("glmnet's array and nnet's single row are read, and come back in their shape", {
  set.seed(2)
  sample <- multiclass_sample(80)
  layers <- array(sample$p, c(80, 3, 1), list(NULL, colnames(sample$p), "s0"))
  fit <- recalibrate(layers, sample$y, "vector")
  expected <- predict(recalibrate(sample$p, sample$y, "vector"), sample$p)
  expect_equal(predict(fit, layers), array(expected, dim(layers), dimnames(layers)))
  expect_equal(predict(fit, sample$p[1, 3:1]), expected[1, 3:1])
  expect_equal(calibration_error(c(a = 0.2, b = 0.7, c = 0.1), "b"), 0.3)
  expect_refusal(recalibrate(layers[, , c(1, 1)], sample$y), "2 layers")
  one_at_a_time <- out_of_fold(sample$p[1:4, ], function(train, test) drop(test), folds = 1:4)
  expect_equal(one_at_a_time, sample$p[1:4, ])
})

test_that("predictions and outcomes of the wrong kind are named for what they are", {
  tidy <- data.frame(.pred_class = factor(y8))
  for (classes in list(factor(y8), y8 == 1, c("no", "yes")[y8 + 1], tidy)) {
    expect_refusal(recalibrate(classes, y8), "predicted classes")
    expect_refusal(predict(recalibrate(p8, y8), classes), "predicted classes")
  }
  expect_refusal(recalibrate(sub(".", ",", p8, fixed = TRUE), y8), "decimal commas")
  expect_refusal(recalibrate(cbind(a = p8, b = 1 - p8), cbind(a = y8, b = 1 - y8)), "one-hot")
  expect_refusal(proper_score(list(a = p8, b = p8), y8, "log"), "one at a time")
})
