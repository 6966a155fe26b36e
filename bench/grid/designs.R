# The ways in which rows come about. A design decides how the errors depend on each other.
#
# `draw()` gives `m`, `e` and the `arguments` that describe the rows. `few` marks designs with too
# few independent units to test or to repair, and `undeclared` those that the package may refuse.
# `new(n)` gives what predict() needs for n new rows, and `needs` a flag that the kind must have.

series <- function(n, ar) as.numeric(arima.sim(list(ar = ar), n, sd = sqrt(1 - ar^2)))
mix <- function(shared, share) sqrt(share) * shared + sqrt(1 - share) * rnorm(length(shared))
rows <- function(e, ...) list(m = rnorm(length(e)), e = e, arguments = list(...))

independent <- function(n) list(small = n < 100, draw = function() rows(rnorm(n)))

clustered <- function(k, size, share) {
  list(few = k < 6, draw = function() {
    id <- rep(seq_len(k), each = size)
    rows(mix(rnorm(k)[id], share), cluster = id)
  })
}

panel <- function(dates, width, share, ar, wait, declared = TRUE) {
  list(few = dates < 6, undeclared = !declared, draw = function() {
    date <- rep(seq_len(dates), each = width)
    e <- mix((if (ar > 0) series(dates, ar) else rnorm(dates))[date], share)
    if (declared) rows(e, issued = date, known = date + wait) else rows(e)
  })
}

# Each row is kept with a `chance` that depends on its outcome, and the weights undo that.
sampled <- function(n, chance, pool = 6) {
  list(draw = function() {
    all <- rows(rnorm(pool * n))
    chances <- chance(all$m + all$e)
    kept <- head(which(runif(pool * n) < chances), n)
    weights <- list(weights = 1 / chances[kept], weight_type = "sampling")
    list(m = all$m[kept], e = all$e[kept], arguments = weights)
  })
}

grouped <- function(k, size) {
  list(
    draw = function() rows(rnorm(k * size), by = rep_len(seq_len(k), k * size)),
    new = function(n) list(by = rep_len(seq_len(k), n))
  )
}

# The covariates are noise, so a repair can only lose by them.
with_covariates <- function(n) {
  noise <- function(n) list(covariates = data.frame(u = runif(n), site = gl(3, 1, n)))
  list(
    draw = function() c(rows(rnorm(n)), list(for_fit = noise(n))), new = noise, needs = "covariates"
  )
}

# Half of `m` is missing, and is drawn five times given `m + e`.
imputed <- function(n, sets = 5) {
  list(needs = "online", draw = function() {
    m <- rep(rnorm(n), sets)
    latent <- m + rnorm(n)
    gone <- rep(seq_len(n) %% 2 == 0, sets)
    m[gone] <- rnorm(sum(gone), latent[gone] / 2, sqrt(1 / 2))
    list(m = m, e = latent - m, arguments = list(imputation = rep(seq_len(sets), each = n)))
  })
}

designs <- list(
  `40 rows` = independent(40),
  `600 rows` = independent(600),
  `4 clusters` = clustered(4, 120, 0.25),
  `12 clusters` = clustered(12, 50, 0.25),
  `60 clusters` = clustered(60, 10, 0.25),
  `2 dates` = panel(2, 250, 0.3, 0, 1),
  `slow series` = panel(500, 1, 1, 0.8, 1),
  panel = panel(200, 4, 0.4, 0.7, 3),
  `panel, no dates` = panel(150, 4, 0.6, 0.8, 1, declared = FALSE),
  sampled = sampled(600, function(latent) 0.05 + 0.45 * plogis(1.5 * (latent - 1))),
  `case-control` = sampled(600, function(latent) ifelse(latent > 2.1, 1, 0.15), pool = 8),
  `3 groups` = grouped(3, 200),
  covariates = with_covariates(600),
  imputed = imputed(600)
)
