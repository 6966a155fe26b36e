# Online repair of right forecasts, where an outcome's wait depends on it. The promises are that the
# repair does no harm, and that `p_anytime` raises few alarms.

waits <- list(
  `fixed wait` = function(latent) rep(30, length(latent)),
  `high known early` = function(latent) ifelse(latent > 1, sample(60, length(latent), TRUE), 60),
  `wait is the outcome` = function(latent) 1 + 20 * exp(latent / 2)
)

online_once <- function(kind, wait, n = 1500L) {
  d <- rows(rnorm(n))
  issued <- rep(seq_len(n / 3), each = 3L)
  d$arguments <- list(issued = issued, known = issued + wait(d$m + d$e))
  # The last forecasts are those whose expected loss is known.
  last <- n - length(fresh_m) + seq_along(fresh_m)
  d$m[last] <- fresh_m
  raw <- kind$state(d$m, 1)
  y <- kind$outcome(d$m, d$e)
  judge <- function(verb) attempt(do.call(verb, c(list(raw, y), d$arguments)))
  loss <- function(x) {
    if (is.list(x) && !is.object(x)) x <- x[[1L]]
    kind$loss(if (is.matrix(x)) x[last, ] else x[last])
  }
  alarm <- isTRUE(judge(calibration_report)$p_anytime[1L] < 0.05)
  c(alarms = alarm, harm = loss(judge(recalibrate_online)) / loss(raw))
}

run_online_cells <- function(cells, repeats, cores = 1L) {
  repeats <- repeats %/% 5
  figures <- do.call(rbind, parallel::mclapply(seq_len(nrow(cells)), function(i) {
    set.seed(1 + sum(utf8ToInt(paste(cells$kind[i], cells$design[i]))))
    rowMeans(replicate(repeats, online_once(kinds[[cells$kind[i]]], waits[[cells$design[i]]])))
  }, mc.cores = cores, mc.preschedule = FALSE))
  faults <- cbind(cleared = figures[, 1L] > most_misses(repeats), unharmed = figures[, 2L] > 1.02)
  broken <- apply(faults, 1L, function(row) toString(colnames(faults)[row]))
  cbind(cells, round(figures, 3), broken = broken)
}
