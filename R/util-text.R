# Numbers and words as text.

line_width <- 80L

# A p-value stays on one line.
wrap_lines <- function(text, indent = 0L, exdent = 2L, width = line_width, ...) {
  lines <- strwrap(gsub("\\bp ([<=]) ([01])", "p_\\1_\\2", text), width, indent, exdent, ...)
  gsub("\\bp_([<=])_([01])", "p \\1 \\2", lines)
}

# Breaks the lines that are too long, under their own indentation.
within_width <- function(lines) {
  indents <- nchar(lines) - nchar(trimws(lines, "left"))
  unlist(use.names = FALSE, Map(function(line, indent) {
    if (nchar(line, "width") > line_width) wrap_lines(line, indent, indent + 2L) else line
  }, lines, indents))
}

capitalise <- function(text) {
  paste0(toupper(substr(text, 1L, 1L)), substring(text, 2L))
}

sentence <- function(...) {
  paste0(capitalise(paste0(...)), ".", recycle0 = TRUE)
}

clip_text <- function(text, most) {
  ifelse(nchar(text, "width") > most, paste0(strtrim(text, most - 3L), "..."), text)
}

join_words <- function(words) {
  if (length(words) < 2L) return(words)
  last <- if (length(words) > 2L) ", and" else " and"
  paste0(paste(words[-length(words)], collapse = ", "), last, " ", words[[length(words)]])
}

format_number <- function(x, digits) {
  sprintf("%.*g", ifelse(abs(x) < 1e9, pmax(digits, floor(log10(abs(x))) + 1L), digits), x)
}

# Text for a matrix with estimates in its first column, and perhaps their limits beside them. All
# get the same decimals: at least `decimals`, enough for `significant` digits, and enough to tell
# each pair of limits apart.
show_estimates <- function(x, decimals = 0L, significant = NULL, unit = "") {
  magnitude <- function(sizes) floor(log10(min(sizes[is.finite(sizes) & sizes > 0], Inf)))
  if (!is.null(significant)) {
    decimals <- max(decimals, significant - 1 - magnitude(apply(abs(x), 1L, max, 0, na.rm = TRUE)))
  }
  if (ncol(x) == 3L) decimals <- max(decimals, min(-magnitude(x[, 3L] - x[, 2L]), decimals + 3))
  plain <- formatC(round(x, decimals) + 0, format = "f", digits = min(decimals, 22), big.mark = ",")
  extreme <- !is.finite(x) | abs(x) >= 1e9 | decimals > (significant %||% decimals) + 5
  plain[extreme] <- sprintf("%.*g", as.integer(significant %||% 3L), x[extreme])
  array(paste0(trimws(plain), unit), dim(x))
}

show_p_values <- function(p, digits = 3L) {
  decimals <- as.integer(ifelse(p < 0.1 & !is.na(p), digits, max(digits - 1L, 1L)))
  ifelse(p < 0.001 & !is.na(p), "<0.001", sprintf("%.*f", decimals, p))
}

# "p = 0.31" or "p < 0.001".
p_clause <- function(p) {
  if (p < 0.001) "p < 0.001" else paste("p =", show_p_values(p))
}

# As in "0.5 - 1.2 * x".
show_sum <- function(coefs, terms) {
  parts <- ifelse(
    nzchar(terms), paste(sprintf("%.4g", abs(coefs)), "*", terms), sprintf("%.4g", abs(coefs))
  )
  parts <- paste(ifelse(coefs < 0, "-", "+"), ifelse(abs(coefs) == 1 & nzchar(terms), terms, parts))
  sub("^- ", "-", sub("^[+] ", "", paste(parts[coefs != 0 | all(coefs == 0)], collapse = " ")))
}
