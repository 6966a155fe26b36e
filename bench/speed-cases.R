# The cases of speed.R. Each is a function that draws its data and returns:
#
#   ours, peers   contenders: `job()` is timed, and `answer()` turns its result into numbers
#   python        a task of speed-peers.py, followed by its inputs
#   targets       the least speed ratio, by the start of a peer's name; `all` is for every peer
#   tolerance     the most that a peer's answer may differ from ours

contender <- function(job, answer = identity) {
  list(job = job, answer = answer)
}

draw_scores <- list(
  even = function(n) stats::runif(n),
  skewed = function(n) stats::plogis(stats::rnorm(n, -4, 2)),
  tied = function(n) round(stats::runif(n), 2)
)

draw_outcomes <- function(p) {
  as.double(stats::runif(length(p)) < stats::plogis(0.3 + 0.7 * stats::qlogis(p)))
}

pav_case <- function(n, binary) {
  function() {
    trend <- seq_len(n) / (n + 1)
    y <- if (binary) draw_outcomes(trend) else trend + stats::rnorm(n)
    list(
      ours = contender(function() pav(y)),
      peers = list(monotone = contender(function() monotone::monotone(y))),
      python = list("pav", y = y), targets = c(monotone = 1.5, SciPy = 1), tolerance = 1e-9
    )
  }
}

sort_and_pool <- function(x, y) {
  sorted <- order(x, method = "radix")
  x <- x[sorted]
  if (!is.unsorted(x, strictly = TRUE)) return(list(x = x, y = monotone::monotone(y[sorted])))
  ends <- c(which(x[-1L] != x[-length(x)]), length(x))
  counts <- diff(c(0, ends))
  list(x = x[ends], y = monotone::monotone(diff(c(0, cumsum(y[sorted])[ends])) / counts, counts))
}

isotonic_case <- function(n, scores) {
  function() {
    x <- draw_scores[[scores]](n)
    y <- draw_outcomes(x)
    at <- x[1:1e5]
    list(
      ours = contender(
        function() recalibrate(x, y, "isotonic", shrink = FALSE), function(fit) predict(fit, at)
      ),
      peers = list(monotone = contender(
        function() sort_and_pool(x, y), function(fit) fit$y[findInterval(at, fit$x)]
      )),
      python = list("isotonic", x = x, y = y, at = at),
      targets = c(all = if (scores == "even") 5 else 2.5), tolerance = 1e-9
    )
  }
}

predict_case <- function() {
  p <- stats::runif(1e6)
  fit <- recalibrate(p, draw_outcomes(p), "isotonic", shrink = FALSE)
  line <- fit$models[[1L]]
  x <- stats::runif(1e7)
  list(
    ours = contender(function() predict(fit, x)),
    peers = list(`approx()` = contender(function() {
      stats::approx(line$knots, line$values, x, rule = 2, ties = "ordered")$y
    })),
    python = list("interpolate", x = x, knots = line$knots, values = line$values),
    targets = c(all = 5), tolerance = 1e-12
  )
}

logistic_peer <- function(z, y, answer) {
  design <- cbind(1, z)
  job <- function() stats::glm.fit(design, y, family = stats::binomial())$coefficients
  list(`glm.fit()` = contender(job, answer))
}

platt_case <- function() {
  z <- stats::rnorm(1e6, sd = 2)
  y <- draw_outcomes(stats::plogis(z))
  list(
    ours = contender(function() recalibrate(z, y, "platt", input = "score"), coef),
    peers = logistic_peer(z, y, identity), python = list("platt", x = z, y = y),
    targets = c(`scikit-learn` = 10, glm.fit = 25), tolerance = 1e-4
  )
}

softmax_case <- function(n = 50000L, classes = 100L) {
  logits <- matrix(stats::rnorm(n * classes, sd = 4), n)
  y <- max.col(logits / 2 - log(stats::rexp(n * classes)), "first")
  labels <- factor(y, seq_len(classes))
  minimise <- function() {
    truth <- mean(logits[cbind(seq_len(n), y)])
    loss <- function(slope) mean(log(rowSums(exp(slope * logits)))) - slope * truth
    1 / stats::optimize(loss, c(0.05, 20), tol = 1e-5)$minimum
  }
  list(
    ours = contender(function() recalibrate(logits, labels, "temperature", input = "score"), coef),
    peers = list(`optimize()` = contender(minimise)),
    python = list("softmax", logits = logits, y = y), targets = c(all = 5), tolerance = 1e-3
  )
}

levels <- 1:100 / 100

error_case <- function() {
  u <- sqrt(stats::runif(1e7))
  gap <- function(observed) mean((observed - levels)^2)
  list(
    ours = contender(function() calibration_error(pit_values(u))),
    peers = list(
      `ecdf()` = contender(function() gap(stats::ecdf(u)(levels))),
      `tabulate()` = contender(function() gap(cumsum(tabulate(ceiling(100 * u), 100)) / length(u)))
    ),
    targets = c(ecdf = 30, tabulate = 1), tolerance = 1e-12
  )
}

# These maps and the empirical distribution function estimate the same curve.
pit_case <- function(method) {
  function() {
    u <- sqrt(stats::runif(1e6))
    list(
      ours = contender(
        function() recalibrate(pit_values(u), method = method),
        function(fit) as.numeric(predict(fit, pit_values(levels)))
      ),
      peers = list(`ecdf()` = contender(function() stats::ecdf(u), function(fit) fit(levels))),
      targets = c(all = 1), tolerance = 0.003
    )
  }
}

binary_auto_case <- function() {
  z <- stats::rnorm(1e6, sd = 2)
  p <- stats::plogis(z)
  y <- draw_outcomes(p)
  at <- 1:99 / 100
  list(
    ours = contender(function() recalibrate(p, y), function(fit) predict(fit, at)),
    peers = logistic_peer(z, y, function(b) stats::plogis(b[[1L]] + b[[2L]] * stats::qlogis(at))),
    targets = c(all = 1), tolerance = 0.01
  )
}

# glm.fit() is only a yardstick here, so its answer is replaced by the true quantiles. With a
# `slope` of 1 a map mends the forecasts; otherwise it takes a regression.
normal_auto_case <- function(slope, n = 1e6) {
  function() {
    centre <- stats::rnorm(n, sd = 2)
    spread <- exp(stats::rnorm(n, sd = 0.2))
    y <- stats::rnorm(n, slope * centre, 1.5 * spread)
    truth <- stats::qnorm(0.9, slope * -2:2, 1.5)
    list(
      ours = contender(
        function() recalibrate(predictive("norm", mean = centre, sd = spread), y),
        function(fit) quantile(predict(fit, predictive("norm", mean = -2:2, sd = 1)), 0.9)
      ),
      peers = logistic_peer(centre, draw_outcomes(stats::plogis(centre)), function(b) truth),
      targets = c(all = 0.2), tolerance = 0.1
    )
  }
}

cases <- list(
  "pav(), 0/1, 1e6" = pav_case(1e6, TRUE),
  "pav(), 0/1, 1e7" = pav_case(1e7, TRUE),
  "pav(), continuous, 1e6" = pav_case(1e6, FALSE),
  "pav(), continuous, 1e7" = pav_case(1e7, FALSE),
  "isotonic fit, 1e6" = isotonic_case(1e6, "even"),
  "isotonic fit, 1e7" = isotonic_case(1e7, "even"),
  "isotonic fit, skewed, 1e6" = isotonic_case(1e6, "skewed"),
  "isotonic fit, skewed, 1e7" = isotonic_case(1e7, "skewed"),
  "isotonic fit, tied, 1e6" = isotonic_case(1e6, "tied"),
  "isotonic fit, tied, 1e7" = isotonic_case(1e7, "tied"),
  "isotonic predict(), 1e7" = predict_case,
  "Platt, 1e6" = platt_case,
  "softmax temperature, 50,000 by 100" = softmax_case,
  "PIT calibration error, 1e7" = error_case,
  "PIT temperature, 1e6" = pit_case("temperature"),
  "PIT spline, 1e6" = pit_case("spline"),
  "auto, binary, 1e6" = binary_auto_case,
  "auto, normal, wrong spread, 1e6" = normal_auto_case(1),
  "auto, normal, wrong slope, 1e6" = normal_auto_case(0.6)
)
