# A report's summary as Markdown, which pandoc turns into HTML, PDF or Word; or in .Rnw, as LaTeX.

#' @exportS3Method knitr::knit_print
knit_print.summary.calibration_report <- function(x, ...) {
  cells <- rbind(names(x), as.matrix(as.data.frame(x)))
  paragraphs <- c(attr(x, "footnote"), attr(x, "sentences"))
  blocks <- switch(knitr::opts_knit$get("out.format") %||% "markdown",
    markdown = , jekyll = c(markdown_table(cells), escape_markdown(paragraphs)),
    latex = , sweave = , listings = c(latex_table(cells), escape_latex(paragraphs))
  )
  if (is.null(blocks)) return(print(x))
  knitr::asis_output(paste(c("", blocks, ""), collapse = "\n\n"))
}

markdown_table <- function(cells) {
  # Pandoc shares out a wide table's width by the dashes.
  dashes <- strrep("-", pmax(apply(nchar(cells[-1L, , drop = FALSE]), 2L, max, 0L), 9L) + 2L)
  cells[] <- escape_markdown(cells)
  rule <- c(paste0(":", dashes[[1L]]), paste0(dashes[-1L], ":"))
  rows <- apply(rbind(cells[1L, ], rule, cells[-1L, , drop = FALSE]), 1L, paste, collapse = " | ")
  paste0("| ", rows, " |", collapse = "\n")
}

latex_table <- function(cells) {
  cells[] <- escape_latex(cells)
  knitr::kable(
    cells[-1L, , drop = FALSE], "latex", row.names = FALSE, col.names = cells[1L, ],
    align = c("l", rep("r", ncol(cells) - 1L)), escape = FALSE
  )
}

# Users' names for forecasts and groups stay text.
escape_markdown <- function(text) {
  gsub("([][\\\\`*_{}<>|$~^@#&])", "\\\\\\1", text)
}

# LaTeX's default font encoding has other glyphs in the places of <, > and |.
latex_symbols <- c(
  "\\" = "textbackslash", "~" = "textasciitilde", "^" = "textasciicircum", "<" = "textless",
  ">" = "textgreater", "|" = "textbar"
)

escape_latex <- function(text) {
  special <- gregexpr("[\\\\~^<>|#$%&_{}]", text)
  regmatches(text, special) <- lapply(regmatches(text, special), function(found) {
    symbols <- latex_symbols[found]
    sprintf("\\%s", ifelse(is.na(symbols), found, paste0(symbols, "{}")))
  })
  text
}
