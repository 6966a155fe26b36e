# Labels of groups, clusters, folds and classes: reading them, and comparing them by value.

# With `typos`, labels that look like slips of typing get a warning.
check_labels <- function(labels, n, arg, other = "x", typos = arg %in% c("cluster", "series")) {
  labels <- drop_to_vector(labels)
  if (inherits(labels, "POSIXlt")) labels <- as.POSIXct(labels)
  plain <- typeof(labels) %in% c("logical", "integer", "double", "character")
  if (!plain || length(labels) != NROW(labels) || inherits(labels, c("predictive", "pit_values"))) {
    abort("`", arg, "` must be a vector of labels, not ", show_type(labels), ".")
  }
  check_same_rows(length(labels), n, arg, other)
  if (!is.null(dim(labels))) dim(labels) <- NULL
  if (typos) warn_label_typos(labels, arg)
  unname(labels)
}

warn_label_typos <- function(labels, arg) {
  if (!is.character(labels) && !is.factor(labels)) return(invisible())
  text <- unique(label_text(unique(labels[!is.na(labels)])))
  spelling <- label_spelling(text)
  odd <- text[spelling == "" | spelling %in% spelling[duplicated(spelling)]]
  if (length(odd)) {
    warn(
      "`", arg, "` has labels that are blank, or differ only in case or spaces: ",
      show_values(odd, 10L), ". Each is kept apart. If that is a slip, spell them one way, and ",
      "turn blanks into `NA`."
    )
  }
}

# Text without its case and spaces, the no-break space included.
label_spelling <- function(text) {
  text <- iconv(enc2utf8(text), "UTF-8", "UTF-8", "byte")
  tolower(gsub("[[:space:]\u00a0]", "", text))
}

# Labels as text, so that a factor, a string and any kind of number can name the same group.
label_text <- function(labels) {
  if (inherits(labels, "integer64")) need_package("bit64")
  text <- if (inherits(labels, "POSIXct")) {
    time_text(labels)
  } else if (is_plain_number(labels)) {
    number_text(as.vector(unclass(labels)))
  } else {
    as.character(labels)
  }
  replace(text, is.na(labels), NA)
}

# Classes that only decorate a vector. Hmisc's is "labelled".
plain_classes <- c("AsIs", "haven_labelled", "labelled", "ts")

is_plain_number <- function(labels) {
  is.numeric(labels) && (!is.object(labels) || inherits(labels, plain_classes))
}

# Fifteen digits hide rounding, but a longer whole number is an id, whose every digit counts.
number_text <- function(x) {
  long <- which(abs(x) >= 1e15 & abs(x) < 2^63)
  replace(sprintf("%.15g", x + 0), long, sprintf("%.0f", x[long]))
}

time_text <- function(times) {
  sub(" 00:00:00$", "", format(times, "%Y-%m-%d %H:%M:%S"))
}

# "time" or "duration" for labels whose text depends on a time zone or a unit; otherwise "text".
label_kind <- function(labels) {
  if (inherits(labels, "POSIXct")) return("time")
  if (inherits(labels, "difftime")) "duration" else "text"
}

# Text that is equal where the labels' values are.
label_keys <- function(labels) {
  switch(label_kind(labels),
    text = label_text(labels),
    time = number_keys(as.double(labels)),
    duration = number_keys(as.double(labels, units = "secs"))
  )
}

number_keys <- function(x) {
  replace(number_text(x), is.na(x), NA)
}

# The place of each label's first occurrence. match() would misread the bits of an integer64.
first_occurrence <- function(labels) {
  codes <- if (inherits(labels, "integer64")) label_text(labels) else as.vector(unclass(labels))
  match(codes, codes)
}

# 1, 2, ... in the labels' sorted order, whatever the locale; NA stays NA. `by_value` sorts
# alike whether the labels come as numbers, text or a factor with its levels in any order.
label_ids <- function(labels, by_value = FALSE) {
  first <- first_occurrence(labels)
  at <- which(first == seq_along(first))
  distinct <- labels[at]
  keys <- label_keys(distinct)
  sorted <- if (by_value) {
    order(nchar(enc2utf8(keys), "bytes"), enc2utf8(keys), method = "radix")
  } else if (is.character(distinct)) {
    order(enc2utf8(keys), method = "radix")
  } else {
    order(suppressWarnings(as.double(distinct)), keys, method = "radix")
  }
  ids <- match(keys, unique(keys[sorted][!is.na(keys[sorted])]))
  replace(first, at, ids)[first]
}
