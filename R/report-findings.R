# How much a fault matters, from a row's findings: see finding().

# For each kind of finding, the `minor` distance from the ideal, below which few decisions would
# change, and the `words` for it.
finding_kinds <- list(
  distance = list(minor = 0.05, words = function(x) {
    paste("risks are off by", show_points(x$estimate), "on average")
  }),
  events = list(minor = 0.05, words = function(x) {
    what <- if (nzchar(x$about)) paste("cases of", x$about) else "events"
    paste(what, "are", show_ratio(x$estimate), "times as many as expected")
  }),
  slope = list(minor = 0.1, words = function(x) {
    paste("the calibration slope is", show_ratio(x$estimate))
  }),
  shape = list(minor = 0.1, words = function(x) {
    paste("the curves fall too", if (x$estimate < 1) "slowly" else "fast", "at first")
  }),
  top_label = list(minor = 0.015, words = function(x) {
    shares <- show_shares(c(x$ideal, x$estimate))
    paste("the top class is given", shares[[1L]], "and is right in", shares[[2L]])
  }),
  top_bins = list(minor = 0.03, words = function(x) {
    paste("the top class's probabilities are off by", show_points(x$estimate), "on average")
  }),
  points = list(minor = 0.01, words = function(x) "point predictions state no uncertainty"),
  coverage = list(minor = 0.02, words = function(x) {
    paste(x$about, "intervals cover", show_shares(c(x$estimate, x$ideal))[[1L]])
  }),
  median = list(minor = 0.03, words = function(x) {
    paste(show_shares(c(x$estimate, 0.5))[[1L]], "of outcomes fall below the median")
  }),
  gap = list(minor = 0.03, words = function(x) {
    paste("quantiles are off by up to", show_points(x$estimate))
  })
)

# A fault is large at this many times the minor distance.
large_fault <- 5

show_ratio <- function(x) {
  drop(show_estimates(cbind(x), decimals = 2L))
}

show_points <- function(x) {
  paste(signif(100 * x, 2L), "points")
}

# Two shares, with a decimal if they are close.
show_shares <- function(x) {
  drop(show_estimates(100 * t(x), decimals = 1L * (abs(diff(x)) < 0.02), unit = "%"))
}

# A row's findings, with their `size` and two standard errors' `margin`, in minor distances.
row_findings <- function(details, row) {
  all <- details$findings %||% list2DF(finding("gap", interval(NA, no_error), 0))
  own <- all[which(all[["row"]] == row & is.finite(all$estimate)), ]
  minor <- own$unit * vapply(finding_kinds[own$what], `[[`, 1, "minor")
  own$size <- abs(own$estimate - own$ideal) / minor
  own$margin <- 2 * own$se / minor
  own
}

is_slight <- function(findings) {
  clear <- findings$size > findings$margin | is.na(findings$margin)
  any(clear, na.rm = TRUE) && all(findings$size[which(clear)] < 1)
}

is_about_class <- function(findings) {
  findings$what == "events" & nzchar(findings$about)
}

# Could a large fault have gone unseen? One class of many is always uncertain.
is_inconclusive <- function(findings) {
  judged <- findings$what != "distance" & !is_about_class(findings)
  any(findings$margin[judged] > large_fault, na.rm = TRUE)
}

# Does an interval miss its ideal, though the test found no fault?
has_stray_interval <- function(row, report, details) {
  findings <- row_findings(details, row)
  shown <- !findings$what %in% c("distance", "median") & !is_about_class(findings)
  isTRUE(report$p_value[[row]] >= 0.05) &&
    any(shown & findings$size > findings$margin, na.rm = TRUE)
}

# The clause that best shows a fault, or NULL. Percentage points are the plainest, unless the event
# is rare; the gaps of a whole curve are a last resort.
gist <- function(findings) {
  merit <- findings$size - replace(findings$margin, is.na(findings$margin), 0)
  merit[findings$what %in% c("gap", "top_bins")] <- 0
  merit[is_about_class(findings) & findings$size < 1] <- -Inf
  distance <- findings$what == "distance"
  merit[distance] <- ifelse(findings$unit[distance] >= 0.1, Inf, -Inf)
  best <- findings[which.max(merit), ]
  if (nrow(best)) finding_kinds[[best$what]]$words(best)
}

# The column `fault` keeps each kind's own terms, for programs. Readers get one vocabulary.
fault_terms <- c(
  `biased up` = "too high", `risk too high` = "too high", `biased down` = "too low",
  `risk too low` = "too low", `too narrow` = "overconfident", `too wide` = "underconfident",
  `wrong shape` = "wrong in shape", `runs the wrong way` = "reversed", `nothing detectable` = "none"
)

fault_words <- function(fault) {
  # A class's name follows " for ", and stays as it is.
  class <- regexpr(" for \"", fault, fixed = TRUE)
  words <- ifelse(class > 0L, substr(fault, 1L, class - 1L), fault)
  for (term in names(fault_terms)) words <- gsub(term, fault_terms[[term]], words, fixed = TRUE)
  paste0(sub("; ", " and ", words, fixed = TRUE), ifelse(class > 0L, substring(fault, class), ""))
}
