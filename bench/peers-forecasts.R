# Times the user's whole path for every form of forecast, in microseconds a row: building, fitting,
# predicting and quantile() at 99 levels. The other columns are multiples of that quantile():
# mean(), what a report asks of the form (PITs, log score, CRPS and four quantiles), and the report.
# Then the families' scores are timed beside scoringRules', as the case "scoringRules".
# Usage: Rscript bench/peers-forecasts.R [PATTERN]
library(recalibrate)
source("bench/measure.R")
internal <- asNamespace("recalibrate")

report_target <- 5

# `simulate(n)` gives the outcomes `y` and a function that will `build` the forecasts.
# `repair(x, y)` gives a function that predicts. Slow forms get fewer rows.
path_case <- function(simulate, repair = NULL, rows = 10000L) {
  list(simulate = simulate, repair = repair, rows = rows)
}

by_method <- function(method, ...) {
  function(x, y) {
    fit <- recalibrate(x, y, method, ...)
    function() predict(fit, x)
  }
}

# Ten forecasts a day. There is no fit apart from the prediction.
by_dates <- function(x, y) {
  day <- ceiling(seq_along(y) / 10)
  function() recalibrate_online(x, y, issued = day, known = day + 1)
}

# The raw forecast, its spline map, EMOS and IDR, whatever "auto" would choose.
by_blend <- function(by_row = FALSE) {
  function(x, y) {
    fits <- lapply(c("spline", "emos", "idr"), function(method) recalibrate(x, y, method))
    function() {
      new <- lapply(fits, predict, x)
      levels <- 1:49 / 50
      steps <- quantile(new[[3L]], levels)
      new[[3L]] <- predictive_quantiles(steps, levels, lower = qpredictive(0, x))
      forms <- lapply(c(list(x), new), function(part) internal$forecast_blocks(part)[[1L]])
      counts <- internal$form_traits(forms[[1L]])[["counts"]]
      forms[1:2] <- lapply(forms[1:2], internal$spread_counts)
      if (counts) forms[[3L]] <- internal$latent_form(forms[[3L]])
      weights <- c(0.2, 0.3, 0.3, 0.2)
      if (by_row) weights <- proportions(matrix(runif(4L * length(x)), ncol = 4L), 1L)
      blend <- internal$constrain_form(internal$new_blend_form(forms, weights), -Inf, Inf, counts)
      internal$predictive_from_form(blend, FALSE)
    }
  }
}

# Forecasts that are too low and too narrow, made from their centres by `build`.
continuous <- function(build, outcome = identity) {
  function(n) {
    centre <- runif(n, 2, 8)
    list(y = outcome(1.1 * centre + rgamma(n, 2) - 1.5), build = function() build(centre))
  }
}

counted <- function(build, size) {
  function(n) {
    centre <- size * runif(n, 0.1, 1)
    y <- rnbinom(n, mu = 1.3 * centre + 0.2 * size, size = 3)
    list(y = y, build = function() build(centre))
  }
}

noise <- function(centre, members) centre + matrix(rnorm(length(centre) * members), ncol = members)
hub_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)
hub <- function(centre, ...) {
  predictive_quantiles(outer(centre, qnorm(hub_levels), `+`), hub_levels, ...)
}
normal <- continuous(function(m) predictive("norm", mean = m))
rain <- function(y) pmax(y - 4, 0)
censored <- continuous(function(m) predictive("norm", mean = m - 4, lower = 0), rain)
draws <- function(members) continuous(function(m) predictive_draws(noise(m, members)))
nbinom <- function(size) counted(function(m) predictive("nbinom", mu = m, size = 10), size)
count_draws <- function(size) {
  counted(function(m) {
    values <- matrix(rnbinom(200L * length(m), mu = m, size = 10), ncol = 200L)
    predictive_draws(values, lower = 0, discrete = TRUE)
  }, size)
}
mixture <- function(family, ...) {
  continuous(function(m) {
    arguments <- list(family, cbind(m - 1, m, m + 2), mixing = c(0.3, 0.5, 0.2))
    do.call(predictive, stats::setNames(arguments, c("family", ..., "mixing")))
  })
}

cases <- list(
  normal = path_case(normal, rows = 100000L),
  gamma = path_case(continuous(function(m) predictive("gamma", shape = m), abs), rows = 3000L),
  censored = path_case(censored, rows = 50000L),
  counts_small = path_case(nbinom(10), rows = 3000L),
  counts_huge = path_case(nbinom(1e7), rows = 3000L),
  counts_inflated = path_case(
    counted(function(m) predictive("pois", lambda = cbind(0, m), mixing = c(0.2, 0.8)), 100),
    rows = 3000L
  ),
  mixture_normal = path_case(mixture("norm", "mean"), rows = 2000L),
  mixture_logistic = path_case(mixture("logis", "location"), rows = 2000L),
  quantiles = path_case(continuous(hub)),
  quantiles_of_counts = path_case(counted(function(m) hub(m, lower = 0, discrete = TRUE), 100)),
  draws_50 = path_case(draws(50L)),
  draws_1000 = path_case(draws(1000L), rows = 3000L),
  draws_of_rain = path_case(
    continuous(function(m) predictive_draws(rain(noise(m, 50L)), lower = 0), rain)
  ),
  draws_of_counts = path_case(count_draws(100)),
  draws_weighted = path_case(
    continuous(function(m) predictive_draws(noise(m, 1000L), weights = rexp(1000L))), rows = 3000L
  ),
  spline_normal = path_case(normal, by_method("spline"), 30000L),
  spline_censored = path_case(censored, by_method("spline"), 30000L),
  spline_counts = path_case(nbinom(1000), by_method("spline"), 3000L),
  spline_quantiles = path_case(continuous(hub), by_method("spline")),
  spline_draws_1000 = path_case(draws(1000L), by_method("spline"), 3000L),
  isotonic_normal = path_case(normal, by_method("isotonic")),
  conformal_normal = path_case(normal, by_method("conformal")),
  emos = path_case(normal, by_method("emos"), 5000L),
  emos_counts = path_case(nbinom(1000), by_method("emos"), 3000L),
  idr = path_case(normal, by_method("idr"), 5000L),
  idr_counts = path_case(nbinom(1000), by_method("idr"), 3000L),
  blend = path_case(normal, by_blend(), 3000L),
  blend_censored = path_case(censored, by_blend(), 3000L),
  blend_draws = path_case(draws(50L), by_blend(), 3000L),
  blend_by_row = path_case(normal, by_blend(TRUE), 3000L),
  blend_counts_small = path_case(nbinom(10), by_blend(), 1000L),
  blend_counts = path_case(nbinom(1000), by_blend(), 1000L),
  blend_counts_by_row = path_case(nbinom(1000), by_blend(TRUE), 1000L),
  blend_count_draws = path_case(count_draws(100), by_blend(), 1000L),
  auto_counts = path_case(nbinom(1000), by_method("auto"), 1000L),
  exp_normal = path_case(
    continuous(function(m) exp(predictive("norm", mean = m)), exp), rows = 50000L
  ),
  exp_draws = path_case(continuous(function(m) exp(predictive_draws(noise(m, 200L))), exp)),
  log_counts = path_case(function(n) {
    case <- nbinom(300)(n)
    list(y = log1p(case$y), build = function() log1p(case$build()))
  }, rows = 2000L),
  online_normal = path_case(normal, by_dates, 5000L),
  online_draws = path_case(draws(50L), by_dates, 5000L),
  online_counts = path_case(nbinom(1000), by_dates, 1000L),
  survival = path_case(continuous(function(m) {
    predictive_survival(pmax(1 - outer(1 / (2 * m), 1:100 / 5), 0)^2, 1:100 / 5)
  }, function(y) pmin(y, 3.9)), rows = 3000L),
  scoringRules = NULL
)

# The result of `code`, which adds its time to `clock`.
timed <- function(clock, name, code) {
  clock[[name]] <- cpu_seconds(function() code)
  code
}

time_path <- function(case) {
  set.seed(1)
  clock <- list2env(list(fit = NA, predict = NA))
  data <- case$simulate(case$rows)
  y <- as.double(data$y)
  x <- timed(clock, "build", data$build())
  if (!is.null(case$repair)) {
    predictor <- timed(clock, "fit", case$repair(x, y))
    x <- timed(clock, "predict", predictor())
  }
  timed(clock, "quantile", quantile(x, 1:99 / 100))
  timed(clock, "mean", mean(x))
  timed(clock, "form", list(
    internal$forecast_pits(x, y), dpredictive(y, x), quantile(x, c(0.05, 0.25, 0.75, 0.95)),
    internal$over_forecasts(x, internal$form_crps, y)
  ))
  timed(clock, "report", calibration_report(x, y))
  seconds <- function(...) unlist(mget(c(...), clock))
  c(
    rows = case$rows, 1e6 / case$rows * seconds("build", "fit", "predict", "quantile"),
    seconds("mean", "form", "report") / clock$quantile
  )
}

# Each family's time over scoringRules', and their largest relative difference.
time_scores <- function(n = 100000L) {
  set.seed(1)
  a <- runif(n, 2, 8)
  families <- list(
    norm = list(mean = a, sd = a), logis = list(location = a, scale = a),
    t = list(df = a, location = a, scale = a), lnorm = list(meanlog = a, sdlog = a / 8),
    gamma = list(shape = a, scale = a), exp = list(rate = a),
    beta = list(shape1 = a, shape2 = 10 - a),
    pois = list(lambda = a^2), nbinom = list(size = a, mu = a^3),
    binom = list(size = round(3 * a), prob = a / 10)
  )
  t(vapply(names(families), function(family) {
    x <- do.call(predictive, c(family, families[[family]]))
    y <- rpredictive(n, x)
    compare <- function(prefix, ours) {
      score <- getExportedValue("scoringRules", paste0(prefix, family))
      peer <- function() do.call(score, c(list(y), families[[family]]))
      c(best_seconds(ours, 0.3) / best_seconds(peer, 0.3), max(abs(ours() / peer() - 1)))
    }
    c(
      compare("crps_", function() proper_score(x, y, "crps")),
      compare("logs_", function() proper_score(x, y, "log"))
    )
  }, c(crps_time = 0, crps_difference = 0, log_time = 0, log_difference = 0)))
}

chosen <- chosen_cases(cases)
show_line <- function(name, cells) {
  writeLines(paste0(formatC(name, width = -20L), paste(formatC(cells, width = 9L), collapse = "")))
}
show_line("", c("rows", "build", "fit", "predict", "quantile", "mean", "form", "report", "target"))
for (name in setdiff(names(chosen), "scoringRules")) {
  result <- suppressWarnings(time_path(chosen[[name]]))
  cells <- c(sprintf("%.0f", result[["rows"]]), sprintf("%.1f", result[-1L]))
  show_line(name, c(cells, verdict(result[["report"]] <= report_target)))
}
if ("scoringRules" %in% names(chosen)) print(signif(time_scores(), 2L))
