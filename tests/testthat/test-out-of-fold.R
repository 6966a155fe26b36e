rows <- data.frame(id = 1:23, class = rep(c("a", "b"), c(18, 5)))

test_that("each row is predicted once, in its place, without being trained on", {
  set.seed(1)
  seen <- out_of_fold(rows, function(train, test) {
    expect_setequal(c(train$id, test$id), rows$id)
    expect_length(intersect(train$id, test$id), 0L)
    test$id
  })
  expect_identical(seen, rows$id)
  forecasts <- out_of_fold(rows, function(train, test) predictive("norm", mean = test$id))
  expect_identical(forecasts, predictive("norm", mean = rows$id))
  frames <- out_of_fold(
    as.matrix(rows["id"]), function(train, test) data.frame(a = test[, 1L], b = 0)
  )
  expect_equal(frames, data.frame(a = rows$id, b = 0))
})

test_that("columns are matched by name", {
  set.seed(2)
  result <- out_of_fold(rows, function(train, test) cbind(a = test$id, b = 0)[, sample(2L)])
  expect_equal(result[, "a"], rows$id)
})

test_that("strata are spread evenly, and given folds are kept", {
  set.seed(3)
  rare <- out_of_fold(
    rows, function(train, test) rep(sum(test$class == "b"), nrow(test)), strata = rows$class
  )
  expect_true(all(rare == 1))
  sizes <- out_of_fold(rows, function(train, test) rep(nrow(test), nrow(test)), folds = rows$class)
  expect_equal(sizes, rep(c(18, 5), c(18, 5)))
})

test_that("interactive use shows progress", {
  old <- options(rlang_interactive = TRUE)
  on.exit(options(old))
  shown <- capture.output(ids <- out_of_fold(rows, function(train, test) test$id), type = "message")
  expect_match(paste(shown, collapse = ""), "100%")
})

test_that("bad folds and results are named", {
  ids <- function(train, test) test$id
  expect_refusal(out_of_fold(1:5, ids), "`data`")
  expect_refusal(out_of_fold(rows, "lm"), "`fn`")
  expect_refusal(out_of_fold(rows, ids, folds = 24), "`folds`")
  expect_refusal(out_of_fold(rows, ids, folds = rep(1, 23)), "two folds")
  expect_refusal(out_of_fold(rows, ids, folds = c(NA, 2:23)), "missing")
  expect_refusal(out_of_fold(rows, ids, folds = rows$id, strata = rows$class), "not used")
  expect_refusal(out_of_fold(rows, function(train, test) train$id), "each row of `test`")
  expect_refusal(out_of_fold(rows, function(train, test) test$class), "predicted classes")
  changing <- function(train, test) matrix(0, nrow(test), 2L, dimnames = list(NULL, test$id[1:2]))
  expect_refusal(out_of_fold(rows, changing), "other columns")
})
