# Checks what ten times the rows cost: at most 15 times the time and 11 times the memory, and for a
# named method a peak of at most 4 times its input on top of that input. Linux only.
# Usage: make scaling [CASES=PATTERN]
#
# With no pattern, every method runs on shuffled rows, and a few on each other layout. The pattern
# "." runs every pair, which takes far longer.
library(recalibrate)
source("bench/measure.R")

# The smaller size. The processor's caches favour it, which makes the growth look no better.
rows <- c(binary = 1e6, PIT = 1e6, censored = 1e6, normal = 1e6, counts = 5e5, multiclass = 2e5)

# Stops glibc from reusing freed blocks at the smaller size, as it cannot at the larger.
Sys.setenv(MALLOC_MMAP_THRESHOLD_ = 131072)

# Each kind of input, from uniform numbers `u` that set the order of the rows.
draw <- list(
  binary = function(u) list(x = u, y = as.double(stats::runif(length(u)) < u^2)),
  PIT = function(u) list(x = pit_values(sqrt(u))),
  censored = function(u) list(x = pit_values(c(0, 1, sqrt(u[-(1:2)])))),
  normal = function(u) {
    centre <- stats::qnorm(u, sd = 2)
    spread <- exp(stats::rnorm(length(u), sd = 0.2))
    list(
      x = predictive("norm", mean = centre, sd = spread),
      y = stats::rnorm(length(u), 0.6 * centre, 1.5 * spread)
    )
  },
  counts = function(u) {
    y <- stats::rnbinom(length(u), size = 3, mu = 1 + 9 * u)
    list(x = predictive("pois", lambda = 1 + 9 * u), y = as.double(y))
  },
  multiclass = function(u) {
    x <- cbind(4 * u, matrix(stats::rexp(4 * length(u))^2, length(u)))
    y <- max.col(log(x) / 2 - log(stats::rexp(length(x))), "first")
    list(x = x / rowSums(x), y = factor(y, 1:5))
  }
)

classifiers <- c("platt", "temperature", "beta", "isotonic", "spline", "auto")
maps <- c("temperature", "isotonic", "affine", "spline", "conformal", "auto")
methods <- list(
  binary = classifiers, PIT = maps, censored = maps,
  normal = c("affine", "emos", "idr", "auto"), counts = maps,
  multiclass = c(classifiers, "vector", "matrix")
)

plan <- do.call(rbind, Map(methods, names(methods), f = function(method, kind) {
  layout <- c("shuffled", "sorted", "reversed", "groups")
  expand.grid(method = method, layout = layout, kind = kind, stringsAsFactors = FALSE)
}))
cases <- stats::setNames(split(plan, seq_len(nrow(plan))), do.call(paste, plan[c(3L, 1L, 2L)]))
routine <- paste(
  "^(binary|PIT|normal|multiclass) .* shuffled", "(counts|censored) isotonic shuffled",
  "(binary|PIT) (isotonic|spline) (sorted|reversed)", "binary (platt|isotonic) groups",
  "PIT affine groups",
  sep = "|"
)

# Saves the input for a case at both sizes, and returns the two files.
save_inputs <- function(case) {
  vapply(c(1, 10) * rows[[case$kind]], function(n) {
    set.seed(1)
    u <- stats::runif(n)
    if (case$layout %in% c("sorted", "reversed")) u <- sort(u, case$layout == "reversed")
    input <- draw[[case$kind]](u)
    if (case$layout == "groups") input$by <- sample(rep_len(seq_len(10000L), n))
    file <- tempfile()
    connection <- file(file, "wb")
    on.exit(close(connection))
    serialize(input, connection, xdr = FALSE)
    file
  }, "")
}

measure <- function(file, method) {
  output <- system2("Rscript", c("bench/scaling-job.R", file, method), stdout = TRUE)
  stopifnot(is.null(attr(output, "status")))
  scan(text = output, what = list(fit = 0, predict = 0, peak = 0, input = 0), quiet = TRUE)
}

run_case <- function(case, name, files) {
  small <- measure(files[[1L]], case$method)
  large <- measure(files[[2L]], case$method)
  growth <- c(large$fit / small$fit, large$predict / small$predict)
  memory_growth <- (large$input + large$peak) / (small$input + small$peak)
  peak <- large$peak / large$input
  row <- data.frame(
    case = name, rows = 10 * rows[[case$kind]], fit_s = signif(large$fit, 3),
    fit_growth = round(growth[[1L]], 1), predict_s = signif(large$predict, 3),
    predict_growth = round(growth[[2L]], 1), memory_growth = round(memory_growth, 1),
    peak_over_input = round(peak, 1),
    verdict = verdict(all(growth <= 15, memory_growth <= 11, peak <= 4 || case$method == "auto"))
  )
  writeLines(do.call(sprintf, c("%-32s %6g %7g %6.1f %9g %6.1f %13.1f %10.1f  %s", unname(row))))
  row
}

writeLines(sprintf(
  "%-32s %6s %7s %6s %9s %6s %13s %10s",
  "Case", "Rows", "Fit s", "growth", "Predict s", "growth", "Memory growth", "Peak/input"
))
chosen <- chosen_cases(cases, routine)
inputs <- vapply(chosen, function(case) paste(case$kind, case$layout), "")
results <- do.call(rbind, lapply(split(chosen, factor(inputs, unique(inputs))), function(alike) {
  files <- save_inputs(alike[[1L]])
  on.exit(unlink(files))
  do.call(rbind, Map(run_case, alike, names(alike), list(files)))
}))
writeLines(sprintf("Limits: %d of %d cases met", sum(results$verdict == "met"), nrow(results)))
save_results(results, cases, "vignettes/scale-growth.csv")
