# A report's summary as Markdown, which pandoc turns into HTML, PDF or Word.

#' @exportS3Method knitr::knit_print
knit_print.summary.calibration_report <- function(x, ...) {
  cells <- rbind(names(x), as.matrix(as.data.frame(x)))
  # Pandoc shares out a wide table's width by the dashes.
  dashes <- strrep("-", pmax(apply(nchar(cells[-1L, , drop = FALSE]), 2L, max, 0L), 9L) + 2L)
  cells[] <- escape_markdown(cells)
  rule <- c(paste0(":", dashes[[1L]]), paste0(dashes[-1L], ":"))
  rows <- apply(rbind(cells[1L, ], rule, cells[-1L, , drop = FALSE]), 1L, paste, collapse = " | ")
  paragraphs <- escape_markdown(c(attr(x, "footnote"), attr(x, "sentences")))
  knitr::asis_output(paste(
    c("", paste0("| ", rows, " |", collapse = "\n"), paragraphs, ""), collapse = "\n\n"
  ))
}

# Users' names for forecasts and groups stay text.
escape_markdown <- function(text) {
  gsub("([][\\\\`*_{}<>|$~^@#&])", "\\\\\\1", text)
}
