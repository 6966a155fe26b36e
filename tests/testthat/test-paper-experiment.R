paper <- paper_scripts()

new_folder <- function() {
  folder <- tempfile("paper data")
  dir.create(folder)
  folder
}

test_that("the paper's folds are contiguous, and it calibrates on its training rows", {
  rows <- paper$split_rows(12, "paper", "boston", 2)
  expect_equal(rows, list(train = c(1:3, 7:12), calibration = c(1:3, 7:12), test = 4:6))
})

test_that("held-out folds are shuffled and disjoint, and test each row once", {
  splits <- lapply(1:5, function(fold) {
    set.seed(1)
    paper$split_rows(100, "held_out", "boston", fold)
  })
  for (rows in splits) {
    expect_equal(lengths(rows), c(train = 60, calibration = 20, test = 20))
    expect_setequal(unlist(rows), 1:100)
    expect_gt(diff(range(rows$test)), 19)
  }
  expect_setequal(unlist(lapply(splits, `[[`, "test")), 1:100)
})

test_that("the songs keep their published split", {
  rows <- paper$split_rows(515345, "paper", "year_msd", 1)
  expect_identical(rows$train, 1:463715)
  expect_equal(range(rows$test), c(463716, 515345))
})

test_that("missing and malformed data are named", {
  folder <- new_folder()
  expect_error(paper$find_data(folder), "holds none of airfoil.csv")
  file <- file.path(folder, "wine_red.csv")
  write.csv2(data.frame(a = 1:20 / 3, b = 1:20), file, row.names = FALSE)
  expect_message(paper$find_data(folder), "left out: airfoil")
  expect_error(paper$read_data(file), "wine_red.csv' must be comma-separated")
})

test_that("a job keeps its seed whatever else is run, and a changed file is trained afresh", {
  files <- c(airfoil = tempfile(), boston = tempfile())
  for (file in files) writeLines("before", file)
  both <- paper$list_jobs(files, "cache")
  expect_equal(c(table(both$protocol)), c(held_out = 20, paper = 100))
  writeLines("after", files[["boston"]])
  alone <- paper$list_jobs(files["boston"], "cache")
  expect_equal(alone$seed, both$seed[both$data == "boston"])
  expect_length(intersect(alone$forecasts, both$forecasts), 0)
})

test_that("jobs resume after a failure, without repeating finished work", {
  jobs <- data.frame(label = c("a", "b", "c"))
  outputs <- file.path(new_folder(), jobs$label)
  run <- function(work) suppressMessages(paper$run_jobs(jobs, outputs, work, cores = 1))
  expect_error(run(function(job) if (job$label == "b") stop("no luck") else 1), "b: no luck")
  run(function(job) 2)
  expect_equal(unname(vapply(outputs, readRDS, 0)), c(1, 2, 1))
})

test_that("scores are in the paper's units", {
  set.seed(1)
  y <- rnorm(400, 11, 3)
  rows <- list(train = 1:200, calibration = 1:200, test = 201:400)
  scores <- paper$score_job(list(rows = rows, forecasts = data.frame(mean = 10, sd = 2, y = y)))
  score <- function(measure, method) {
    scores$value[scores$measure == measure & scores$method == method]
  }
  p <- 1:10 / 10
  u <- pnorm(y, 10, 2)
  base_nll <- -mean(dnorm(y[rows$test], 10, 2, log = TRUE))
  expect_equal(score("rmse", "base"), sqrt(mean((y[rows$test] - 10)^2)))
  expect_equal(score("nll", "base"), base_nll)
  expect_equal(score("calibration_error", "base"), 100 * sum((ecdf(u[rows$test])(p) - p)^2))
  printed <- function(t) mean((ecdf(u[rows$train])(p)^t - p)^2)
  t <- optimize(printed, c(0.1, 10), tol = 1e-8)$minimum
  expect_equal(score("temperature", "temperature"), t, tolerance = 1e-3)
  expect_equal(
    score("nll", "temperature"), base_nll - log(t) - (t - 1) * mean(log(u[rows$test])),
    tolerance = 1e-3
  )
})

test_that("the spread is that of the repeats' means", {
  scores <- data.frame(
    protocol = "paper", data = "boston", model = "dropout", measure = "nll", method = "base",
    run = rep(1:3, each = 2), value = c(0, 2, -7, 13, 5, 5)
  )
  summary <- paper$summarise_scores(scores)
  expect_equal(unlist(summary[c("value", "sd", "repeats")]), c(value = 3, sd = 2, repeats = 3))
})

test_that("the command line trains and scores a made-up song file", {
  skip_on_cran()
  # The scripts run in a new process, which needs the package under test to be an installed one.
  home <- getNamespaceInfo("recalibrate", "path")
  skip_if_not(dir.exists(file.path(home, "Meta")), "the package is not installed")
  folder <- new_folder()
  set.seed(1)
  x <- matrix(rnorm(200 * 3), 200)
  write.table(
    cbind(round(2000 + 10 * x[, 1] + rnorm(200, sd = 2)), x),
    file.path(folder, "YearPredictionMSD.txt"),
    sep = ",", row.names = FALSE, col.names = FALSE
  )
  run <- function(step) {
    settings <- c(paste0(c("data=", "cache=", "output="), folder), "cores=1")
    suppressWarnings(system2(
      file.path(R.home("bin"), "Rscript"), shQuote(c(paper_file("run.R"), step, settings)),
      stdout = TRUE, stderr = TRUE
    ))
  }
  expect_match(run("fit"), "Usage", all = FALSE)
  expect_match(run("score"), "Run the train step first", all = FALSE)
  expect_match(run("train"), "[4/4]", fixed = TRUE, all = FALSE)
  expect_match(run("score"), "Wrote results.csv", all = FALSE)
  results <- read.csv(file.path(folder, "results.csv"))
  expect_equal(nrow(results), 4 * (2 * 8 + 3 + 1))
  expect_true(all(results$data == "year_msd" & results$repeats == 1 & is.finite(results$value)))
  rmse <- results$value[results$measure == "rmse"]
  expect_true(all(rmse > 1 & rmse < 5))
})

test_that("the shipped results cover every cell, method and protocol", {
  results <- read.csv(paper_file("results.csv"))
  expect_named(
    results, c("protocol", "data", "model", "measure", "method", "value", "sd", "repeats")
  )
  wanted <- expand.grid(
    protocol = c("paper", "held_out"), data = setdiff(paper$data_sets, "year_msd"),
    model = c("dropout", "ensemble"), measure = c("calibration_error", "nll"),
    method = names(paper$paper_methods)
  )
  found <- merge(wanted, results)
  expect_equal(nrow(found), nrow(wanted))
  expect_true(all(is.finite(found$value)))
  expect_equal(found$repeats, ifelse(found$protocol == "paper", 5, 1))
})
