# What the *-online.R scripts share.

# The dated forecasts: each a list of the arguments of recalibrate_online(), and `test`, which marks
# the rows that count.
read_streams <- function(folder) {
  table <- function(part, name) read.csv(file.path(folder, part, paste0(name, ".csv")))
  columns <- function(rows, pattern) rows[grep(pattern, names(rows))]
  stream <- function(rows, x, issued, known, series = NULL, by = NULL) {
    time <- function(x) if (is.character(x)) as.numeric(as.Date(x)) else as.numeric(x)
    list(
      x = x, y = as.numeric(rows$y), issued = time(issued), known = time(known),
      series = series, by = by, test = rows$role == "test"
    )
  }
  drifting <- function(name) {
    rows <- table("streams", name)
    x <- if ("p" %in% names(rows)) {
      rows$p
    } else if ("sd" %in% names(rows)) {
      predictive("norm", mean = rows$mean, sd = rows$sd)
    } else {
      predictive("lnorm", meanlog = rows$meanlog, sdlog = rows$sdlog)
    }
    stream(rows, x, rows$issued, rows$known, rows$series, rows$horizon)
  }
  hub <- function(name, keys) {
    rows <- table("forecasts", paste0(name, "_quantiles"))
    rows$y <- pmax(rows$y, 0)
    x <- predictive_quantiles(columns(rows, "^q0"), hub_levels, lower = 0)
    known <- as.Date(rows$target_end_date) + 1
    stream(rows, x, rows$forecast_date, known, do.call(paste, rows[keys]), rows$horizon)
  }
  models <- function(name) {
    all <- read.csv(file.path(folder, "hubs", paste0(name, ".csv")))
    if (is.null(all$role)) all$role <- "test"
    lapply(split(all, all$model), function(rows) {
      x <- predictive_quantiles(columns(rows, "^q0"), hub_levels, lower = 0)
      stream(rows, x, rows$issued, rows$known, rows$location, rows$horizon)
    })
  }
  weather <- function(name, ...) {
    rows <- table("forecasts", name)
    date <- as.Date(rows$date)
    stream(rows, predictive_draws(columns(rows, "^m[0-9]"), ...), date - 1, date + 1)
  }
  games <- function(name) {
    rows <- table("forecasts", name)
    stream(rows, rows$p, rows$date, as.Date(rows$date) + 1)
  }
  each <- function(names, read, ...) sapply(names, read, ..., simplify = FALSE)
  list(
    numbers = c(
      each("flusight", hub, "location"),
      each("eurocovid", hub, c("model", "target_type", "location")),
      each(c("frankfurt_rain", "innsbruck_rain"), weather, lower = 0),
      each("innsbruck_temp", weather),
      each(c("deaths", "electricity", "ridership", "sp500", "txhousing"), drifting)
    ),
    models = c(models("flusight_models"), models("example_hub")),
    events = c(
      each(c("fte_nba", "fte_nfl", "fte_mlb"), games), each(c("flights", "ridership_up"), drifting)
    )
  )
}

hub_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)

# Each row's mean pinball loss, from its quantiles at the hubs' levels.
pinball <- function(quantiles, y) {
  misses <- y - quantiles
  rowMeans(misses * (rep(hub_levels, each = length(y)) - (misses < 0)))
}

log_loss <- function(p, y) {
  -log(pmax(ifelse(y == 1, p, 1 - p), 1e-15))
}

online <- function(stream, ...) {
  arguments <- stream[intersect(names(stream), c("x", "y", "issued", "known", "series", "by"))]
  suppressWarnings(
    do.call(recalibrate_online, c(arguments, list(...))), classes = "recalibrate_warning"
  )
}
