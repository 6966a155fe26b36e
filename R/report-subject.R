# What a result is about, in words for headings and axes.

# What the predictions are about, for headings and axes. `outcome` is the user's name for `y`.
diagnosis_subject <- function(sets, outcome) {
  spec <- sets[[1L]]$spec
  if (isTRUE(grepl("^(survival::)?Surv[(]", outcome))) outcome <- NULL
  Filter(length, list(outcome = outcome, event = spec[["event"]], horizon = spec[["horizon"]]))
}

# As in `the risk of "bad" by time 5`.
report_subject <- function(report) {
  subject <- attr(report, "subject")
  noun <- kind_traits(attr(report, "task"))$subject
  named <- c(
    setdiff(subject[["event"]], c("1", "TRUE")), encodeString(as.character(subject$outcome))
  )
  what <- utils::head(c(named, noun[-1L]), 1L)
  paste(c(noun[[1L]], if (length(what)) "of", what, horizon_words(subject)), collapse = " ")
}

# A kind's `curve_style` has the axes' titles `xlab` and `ylab`, and optionally
#
#   unbounded  TRUE if the curve is not in probabilities
#   counts     TRUE if it is in counts
#   subject    what a fit's curve is about
#   estimate   TRUE if the band lies about the curve, and not about the diagonal
#   types      for some of the curve's `type`s, a list of the fields that differ
curve_style <- function(x) {
  style <- kind_traits(attr(x, "task"))$curve_style
  type <- attr(x, "type")
  if (is.character(type) && length(type) == 1L) {
    style <- utils::modifyList(style, as.list(style[["types"]][[type]]))
  }
  name_subject(style, attr(x, "subject"))
}

name_subject <- function(style, subject) {
  link <- if (isTRUE(style$counts)) ": " else " of "
  style$xlab <- paste(c(style$xlab, subject_words(subject)), collapse = link)
  style$ylab <- paste(c(style$ylab, horizon_words(subject)), collapse = " ")
  style
}

# As in "status = dead by time 5"; NULL if nothing is known.
subject_words <- function(subject) {
  event <- setdiff(subject[["event"]], c("1", "TRUE"))
  what <- paste(c(subject[["outcome"]], event), collapse = " = ")
  when <- horizon_words(subject)
  if (nzchar(what) || length(when)) {
    paste(c(if (nzchar(what)) encodeString(what) else "the event", when), collapse = " ")
  }
}

horizon_words <- function(subject) {
  horizon <- subject[["horizon"]]
  if (length(horizon) == 1L) paste(if (is.object(horizon)) "by" else "by time", format(horizon))
}
