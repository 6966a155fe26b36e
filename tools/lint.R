# Lints every R file and R Markdown document in the repository.
# Usage: Rscript tools/lint.R [FILE...]

# With the package attached, lintr can see the functions that scripts call.
library(recalibrate)

files <- commandArgs(trailingOnly = TRUE)
if (!length(files)) {
  tracked <- system2("git", "ls-files --cached --others --exclude-standard", stdout = TRUE)
  files <- grep("\\.(R|Rmd)$", tracked, value = TRUE, ignore.case = TRUE)
}
stopifnot(length(files) > 0L)

registered <- parseNamespaceFile(basename(getwd()), dirname(getwd()))$S3methods
methods <- paste(registered[, 1L], registered[, 2L], sep = ".")

# Scripts share functions with their neighbours, through source() or as testthat's helpers.
neighbours_names <- function(folder) {
  helpers <- if (folder %in% c("bench", "tools")) Sys.glob("tests/testthat/helper-*.R")
  code <- do.call(c, lapply(c(list.files(folder, "\\.R$", full.names = TRUE), helpers), parse))
  assignments <- Filter(function(x) is.call(x) && identical(x[[1L]], quote(`<-`)), as.list(code))
  unique(vapply(assignments, function(x) deparse(x[[2L]])[[1L]], ""))
}

lint_folder <- function(files, folder) {
  known <- if (folder != "R") neighbours_names(folder)
  if (folder == "tests/testthat") known <- c(known, getNamespaceExports("testthat"))
  stubs <- sapply(known, function(name) function(...) NULL, simplify = FALSE)
  attach(stubs, name = "neighbours", warn.conflicts = FALSE)
  on.exit(detach("neighbours"))
  vapply(files, lint_file, 1L)
}

lint_file <- function(file) {
  lints <- as.data.frame(lintr::lint(file))
  # lintr knows only the generics that are imported, or defined in the same file.
  lints <- lints[lints$linter != "object_name_linter" |
    !sub(" <- .*", "", lints$line) %in% methods, ]
  writeLines(sprintf("%s:%d: [%s] %s", file, lints$line_number, lints$linter, lints$message))
  nrow(lints)
}

folders <- split(files, dirname(files))
found <- sum(unlist(Map(lint_folder, folders, names(folders))))
writeLines(sprintf("%d lints in %d files", found, length(files)))
quit(status = as.integer(found > 0L))
