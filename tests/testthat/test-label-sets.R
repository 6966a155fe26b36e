test_that("the threshold is the order statistic, as worked out on paper", {
  # Of 19 rows, 90% sets may miss two: the threshold is the second smallest of 0.05, 0.1, ...
  p <- 1:19 / 20
  sets <- label_sets(p, rep(1, 19), c(0.09, 0.1, 1 - 0.9, 0.9, 0.91, NA))
  expected <- cbind(`0` = c(1, 1, 1, 1, 0, NA), `1` = c(0, 1, 1, 1, 1, NA)) == 1
  expect_identical(sets, expected)
  expect_identical(label_sets(p[-19], rep(1, 18), 0.05), expected[2, , drop = FALSE])
  counted <- label_sets(p8, y8, 0:10 / 10, weights = 1:8, level = 0.7)
  expect_identical(counted, label_sets(rep(p8, 1:8), rep(y8, 1:8), 0:10 / 10, level = 0.7))
  expect_identical(dim(label_sets(p, rep(1, 19), numeric())), c(0L, 2L))
})

test_that("leaving each row out in turn covers exactly as promised, overall and by class", {
  set.seed(1)
  sample <- multiclass_sample(60)
  covered <- function(x, ...) {
    vapply(1:60, function(i) {
      label_sets(x[-i, ], sample$y[-i], x[i, ], level = 0.8, ...)[, sample$y[[i]]]
    }, NA)
  }
  expect_identical(sum(covered(sample$p)), 48L)
  sizes <- table(sample$y)
  by_class <- tapply(covered(sample$z, input = "score", classwise = TRUE), sample$y, sum)
  expect_equal(as.vector(by_class), as.vector(ceiling(0.8 * sizes - 1e-9)))
  expect_gte(sum(covered(prop.table(round(sample$p * 3) + 1, 1))), 48L)
})

test_that("columns are named after the classes, in the user's order", {
  set.seed(2)
  sample <- binary_sample(50)
  y <- c("no", "yes")[sample$y + 1]
  sets <- label_sets(sample$p, y, sample$p, event = "yes")
  expect_identical(colnames(sets), c("no", "yes"))
  expect_identical(label_sets(1 - sample$p, y, 1 - sample$p, event = "no"), sets)
  expect_identical(
    label_sets(qlogis(sample$p), y, qlogis(sample$p), event = "yes", input = "score"), sets
  )
  expect_identical(
    label_sets(sample$p, factor(y, c("yes", "no")), sample$p, event = "yes"), sets[, 2:1]
  )
  expect_identical(colnames(label_sets(sample$p, y == "yes", 0.5)), c("FALSE", "TRUE"))
  x <- data.frame(.pred_yes = sample$p, .pred_no = 1 - sample$p)
  for (event in list(NULL, "yes", "no")) {
    expect_identical(label_sets(x, y, x[2:1], event = event), sets)
  }
})

test_that("a class with too few rows is in every set, with a warning", {
  set.seed(3)
  sample <- multiclass_sample(90)
  kept <- sample$y != "c" | cumsum(sample$y == "c") <= 8
  expect_caution(
    sets <- label_sets(sample$p[kept, ], sample$y[kept], sample$p, classwise = TRUE),
    "9 rows.*\"c\""
  )
  expect_identical(colSums(sets) == 90, c(a = FALSE, b = FALSE, c = TRUE))
  expect_true(all(quietly(label_sets(p8, y8, c(0, 1)))))
})

test_that("what has no guarantee is refused", {
  expect_refusal(label_sets(p8, y8, p8, weights = p8), "sampling weights")
  expect_refusal(label_sets(p8, y8, p8, level = 90), "percentages")
  expect_refusal(label_sets(p8, y8), "`newdata` is missing")
  expect_refusal(label_sets(pit_values(p8), NULL, p8), "classifier")
})
