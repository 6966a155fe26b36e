# A finding with its limits, as the sentence that `states` it and the phrase for what it `allows`.
word_finding <- function(finding) {
  wording <- wordings()[[finding$what]](finding$about, finding$ideal)
  shown <- wording$show(c(finding$estimate, finding$lower, finding$upper))
  range <- if (!is.na(finding$lower)) paste(shown[[2L]], "to", shown[[3L]])
  way <- c("low", "high")[which(c(finding$upper < finding$ideal, finding$lower > finding$ideal))]
  states <- wording$states(paste0(shown[[1L]], if (!is.null(range)) paste0(" (", range, ")")))
  list(
    clear = length(way) > 0L, allows = if (!is.null(range)) wording$allows(range),
    states = paste(c(states, unlist(wording[way])), collapse = ": ")
  )
}

wordings <- function() {
  list(
    events = events_wording, slope = slope_wording, reversal = reversal_wording,
    distance = distance_wording, top_label = top_label_wording, median = median_wording,
    coverage = coverage_wording, tails = tails_wording, centre = centre_wording,
    shape = shape_wording
  )
}

show_ratios <- function(x) {
  show_estimates(t(x), decimals = 2L)
}

show_shares <- function(x) {
  show_estimates(100 * t(x), decimals = 0L, unit = "%")
}

events_wording <- function(about, ideal) {
  ratio <- paste(
    "ratio of observed to expected", if (nzchar(about)) paste("cases of", about) else "events"
  )
  risks <- if (nzchar(about)) "its probabilities are" else "the risks are"
  list(
    show = show_ratios,
    states = function(value) paste("the", ratio, "is", value),
    allows = function(range) paste("a", ratio, "of", range),
    low = paste(risks, "too high"), high = paste(risks, "too low")
  )
}

slope_wording <- function(about, ideal) {
  list(
    show = show_ratios,
    states = function(value) paste("the calibration slope is", value),
    allows = function(range) paste("a calibration slope of", range),
    low = "the risks are too extreme", high = "the risks are too moderate"
  )
}

reversal_wording <- function(about, ideal) {
  replace(slope_wording(about, ideal), "low", "higher risks do not bring more events")
}

distance_wording <- function(about, ideal) {
  list(
    show = function(x) show_estimates(100 * t(x), significant = 2L),
    states = function(value) paste("on average the risks are off by", value, "percentage points"),
    allows = function(range) paste("risks that are off by", range, "percentage points on average")
  )
}

top_label_wording <- function(about, ideal) {
  stated <- show_estimates(cbind(100 * ideal), decimals = 1L, unit = "%")
  list(
    show = function(x) show_estimates(100 * t(x), decimals = 1L, unit = "%"),
    states = function(value) {
      paste(
        "the most probable class is given", stated, "on average, and is right in", value, "of rows"
      )
    },
    allows = function(range) {
      paste0(
        "the most probable class to be right in ", range, " of rows, against a stated ", stated
      )
    }
  )
}

median_wording <- function(about, ideal) {
  list(
    show = show_shares,
    states = function(value) paste(value, "of outcomes fall below the median"),
    allows = function(range) paste(range, "of outcomes below the median"),
    low = "the forecasts are too low", high = "the forecasts are too high"
  )
}

coverage_wording <- function(about, ideal) {
  due <- show_shares(ideal)
  # Intervals that end on an atom should cover more than their level.
  more <- isTRUE(100 * ideal - as.numeric(sub("%", "", about, fixed = TRUE)) >= 0.5)
  aside <- if (more) paste0(", where ", due, " is due with their ends included")
  list(
    show = show_shares,
    states = function(value) paste0(about, " intervals cover ", value, aside),
    allows = function(range) {
      paste0(about, " intervals that cover ", range, if (more) paste0(" (", due, " is due)"))
    }
  )
}

tails_wording <- function(about, ideal) {
  c(
    coverage_wording(about, ideal), low = "the tails are too thin", high = "the tails are too thick"
  )
}

centre_wording <- function(about, ideal) {
  c(
    coverage_wording(about, ideal), low = "the centre is too narrow",
    high = "the centre is too wide"
  )
}

shape_wording <- function(about, ideal) {
  list(
    show = show_ratios,
    states = function(value) paste("the shape in time is", value),
    allows = function(range) paste("a shape in time of", range),
    low = "the curves fall too slowly at first and too fast later",
    high = "the curves fall too fast at first and too slowly later"
  )
}
