look_up <- function(pieces, x) {
  piece <- pieces[findInterval(x, pieces$x_min), ]
  piece$y_min + (piece$y_max - piece$y_min) * ((x - piece$x_min) / (piece$x_max - piece$x_min))
}

# Checks one group's pieces against `truth`, at `x` and at both ends and the inside of every piece.
expect_table <- function(pieces, truth, x, tolerance, range = c(0, 1)) {
  last <- nrow(pieces)
  expect_identical(pieces$x_min[-1L], pieces$x_max[-last])
  expect_true(all(pieces$x_min < pieces$x_max))
  expect_identical(c(pieces$x_min[[1L]], pieces$x_max[[last]]), c(-1e307, 1e307))
  expect_identical(pieces$y_min[c(1L, last)], pieces$y_max[c(1L, last)])
  values <- as.vector(rbind(pieces$y_min, pieces$y_max))
  expect_true(all(values >= 0 & values <= 1) && !(is.unsorted(values) && is.unsorted(-values)))
  inside <- pieces$x_min + (pieces$x_max - pieces$x_min) %o% c(0:19 / 20, 1e-4, 1 - 1e-4)
  x <- c(x, inside[inside >= range[[1L]] & inside <= range[[2L]]])
  expect_lte(max(abs(look_up(pieces, x) - truth(x))), tolerance)
}

edges <- c(0, 5e-324, 10^-(1:320), 1 - 2^-(1:53), 1)
binary_names <- c("auto", "none", "platt", "temperature", "beta", "isotonic", "spline")

test_that("the identity is one piece between two flat ends", {
  fit <- recalibrate(pit_values(1:9 / 10), method = "none")
  expected <- data.frame(
    x_min = c(-1e307, 0, 1), x_max = c(0, 1, 1e307), y_min = c(0, 0, 1), y_max = c(0, 1, 1)
  )
  expect_identical(recalibration_table(fit), expected)
})

test_that("every classifier's table is short and within the tolerance, and exact at 0 and 1", {
  set.seed(1)
  p <- c(0, 0, 1, 1, 1e-200, stats::rbeta(600, 0.3, 0.3))
  y <- stats::rbinom(length(p), 1, 0.1 + 0.8 * p^2)
  for (method in binary_names) {
    fit <- recalibrate(p, y, method)
    pieces <- recalibration_table(fit)
    expect_table(pieces, function(x) predict(fit, x), c(p, edges), 1e-4)
    expect_equal(look_up(pieces, c(0, 1)), predict(fit, c(0, 1)), tolerance = 1e-12)
    expect_lt(nrow(pieces), 400)
  }
})

test_that("scores may have any scale or offset, and a map may fall or be constant", {
  set.seed(2)
  z <- stats::rnorm(300)
  y <- stats::rbinom(300, 1, stats::plogis(2 * z))
  check <- function(x, method) {
    fit <- suppressWarnings(recalibrate(x, y, method, input = "score"))
    pieces <- recalibration_table(fit, tolerance = 1e-3)
    expect_table(pieces, function(x) predict(fit, x), x, 1e-3, c(-1e306, 1e306))
    expect_lt(nrow(pieces), 150)
    pieces
  }
  for (x in list(z, z * 1e-250, z * 1e250, z + 1e12)) {
    for (method in c("auto", "platt", "isotonic", "spline")) check(x, method)
  }
  falling <- check(-z, "platt")
  expect_gt(falling$y_min[[1L]], 0.99)
  expect_identical(nrow(check(0 * z, "platt")), 2L)
})

test_that("a step between neighbouring doubles is kept", {
  x <- rep(1 - 2^-53 * c(21, 20), each = 10)
  fit <- recalibrate(x, c(1, rep(0, 10), rep(1, 9)), "isotonic", shrink = FALSE)
  expect_equal(look_up(recalibration_table(fit), unique(x)), c(0.1, 0.9))
})

test_that("every map of PITs has a table", {
  set.seed(3)
  u <- round(stats::pnorm(stats::rnorm(300, 0.3, 0.7)), 3)
  for (method in c("auto", "temperature", "isotonic", "affine", "spline", "conformal")) {
    fit <- recalibrate(pit_values(u), method = method)
    pieces <- recalibration_table(fit)
    expect_table(pieces, function(x) as.numeric(predict(fit, pit_values(x))), c(u, edges), 1e-4)
    expect_identical(look_up(pieces, c(0, 1)), c(0, 1))
    expect_lt(nrow(pieces), 2 * length(u))
  }
})

test_that("the table of u^T matches the formula, and grows as the root of the tolerance", {
  set.seed(4)
  fit <- recalibrate(pit_values(sqrt(stats::runif(500))), method = "temperature")
  sizes <- vapply(c(1e-3, 1e-5), function(tolerance) {
    pieces <- recalibration_table(fit, tolerance = tolerance)
    expect_table(pieces, function(x) x^coef(fit)[["temperature"]], edges, tolerance)
    nrow(pieces) - 2
  }, 1)
  # Chords of u^2 that are h wide miss by h^2 / 4.
  expect_true(all(sizes < 1.3 / sqrt(4 * c(1e-3, 1e-5))))
})

test_that("each group has its pieces, also one that shares the pooled fit", {
  set.seed(5)
  by <- data.frame(site = rep(c("b", "a", "c"), c(400, 400, 5)), arm = 1L)
  u <- stats::runif(nrow(by))^ifelse(by$site == "a", 2, 1)
  fits <- list(
    recalibrate(pit_values(u), by = by),
    recalibrate(u, stats::rbinom(length(u), 1, sqrt(u)), by = by)
  )
  for (i in 1:2) {
    pieces <- recalibration_table(fits[[i]], tolerance = 1e-3)
    expect_named(pieces, c("site", "arm", "x_min", "x_max", "y_min", "y_max"))
    for (site in c("a", "b", "c")) {
      truth <- function(x) {
        groups <- data.frame(site = rep(site, length(x)), arm = 1L)
        as.numeric(predict(fits[[i]], if (i == 1L) pit_values(x) else x, by = groups))
      }
      expect_table(pieces[pieces$site == site, ], truth, edges, 1e-3)
    }
  }
})

test_that("fits without a table, and bad arguments, get clear errors", {
  set.seed(6)
  p <- stats::runif(60)
  y <- stats::rbinom(60, 1, p)
  refuses <- function(call, message) expect_error(call, message, class = "recalibrate_error")
  classes <- recalibrate(cbind(a = 1 - p, b = p), c("a", "b")[y + 1], "vector")
  refuses(recalibration_table(classes), "`predict\\(\\)`, in chunks")
  emos <- recalibrate(predictive("norm", mean = p, sd = 1), stats::rnorm(60), "emos")
  refuses(recalibration_table(emos), "`predict\\(\\)`, in chunks")
  fit <- recalibrate(p, y, "platt")
  for (tolerance in list(0, 1e-7, 1, NA, "0.01", c(0.01, 0.02))) {
    refuses(recalibration_table(fit, tolerance = tolerance), "`tolerance` must be")
  }
  refuses(recalibration_table(fit, 0.01), "must be named")
  refuses(recalibration_table(p), "must be a fit")
  refuses(recalibration_table(recalibrate(p, y, "none", by = list(x_min = y * 0))), "Rename")
})

test_that("a database can aggregate for the fit, and score with the table", {
  skip_on_cran()
  skip_if_not_installed("DBI")
  skip_if_not_installed("RSQLite")
  set.seed(7)
  rows <- data.frame(id = 1:4000, site = c("a", "b"), p = c(0, 0, 1, 1, stats::runif(3996)))
  rows$y <- stats::rbinom(4000, 1, 0.05 + 0.9 * rows$p^c(2, 0.5))
  db <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
  on.exit(DBI::dbDisconnect(db))
  DBI::dbWriteTable(db, "scores", rows)
  counts <- DBI::dbGetQuery(
    db, "SELECT site, ROUND(p, 2) AS p, y, COUNT(*) AS n FROM scores GROUP BY 1, 2, 3"
  )
  expect_lte(nrow(counts), 404)
  for (method in c("platt", "isotonic", "auto")) {
    fit <- recalibrate(
      counts$p, counts$y, method, weights = counts$n, weight_type = "frequency", by = counts["site"]
    )
    predicted <- predict(fit, rows$p, by = rows["site"])
    on_rows <- recalibrate(round(rows$p, 2), rows$y, method, by = rows["site"])
    expect_equal(predicted, predict(on_rows, rows$p, by = rows["site"]), tolerance = 1e-6)
    DBI::dbWriteTable(db, "pieces", recalibration_table(fit), overwrite = TRUE)
    scored <- DBI::dbGetQuery(db, "
      SELECT id, y_min + (y_max - y_min) * ((p - x_min) / (x_max - x_min)) AS calibrated
      FROM scores JOIN pieces ON scores.site = pieces.site AND x_min <= p AND p < x_max
      ORDER BY id
    ")
    expect_identical(scored$id, rows$id)
    expect_lte(max(abs(scored$calibrated - predicted)), 1e-4)
  }
})
