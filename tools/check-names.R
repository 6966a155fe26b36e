# Checks the top-level names in R/: each is defined once, is used, and is used only by its own layer
# or a later one. With `cycles`, also lists the files that call each other in a circle.
# Usage: Rscript tools/check-names.R [cycles]

# Files with none of these prefixes are verbs and partners, the last layer.
layers <- c("util", "form|map", "design", "infer", "select", "kind", "report", "plot")

layer_of <- function(files) {
  vapply(files, function(file) {
    match(TRUE, c(vapply(sprintf("^(%s)[-.]", layers), grepl, NA, file), TRUE))
  }, 1L)
}

is_assignment <- function(code) {
  is.call(code) && identical(code[[1L]], quote(`<-`))
}

# The global names that a piece of top-level code refers to.
names_used <- function(code) {
  codetools::findGlobals(as.function(list(if (is_assignment(code)) code[[3L]] else code)))
}

files <- list.files("R", "[.]R$")
pieces <- lapply(file.path("R", files), function(path) as.list(parse(path, keep.source = FALSE)))
file <- rep(files, lengths(pieces))
pieces <- unlist(pieces, recursive = FALSE)
name <- vapply(pieces, function(code) if (is_assignment(code)) as.character(code[[2L]]) else "", "")
uses <- lapply(lapply(pieces, names_used), intersect, name)

namespace <- parseNamespaceFile(basename(getwd()), dirname(getwd()))
from_c <- unlist(lapply(Sys.glob("src/*.c"), function(path) {
  code <- readLines(path)
  unlist(regmatches(code, gregexpr('(?<=install\\(")\\w+', code, perl = TRUE)))
}))
methods <- paste(namespace$S3methods[, 1L], namespace$S3methods[, 2L], sep = ".")
reached <- c("", ".onLoad", namespace$exports, methods, from_c)
repeat {
  further <- setdiff(unlist(uses[name %in% reached]), reached)
  if (!length(further)) break
  reached <- c(reached, further)
}

calls <- unique(data.frame(from = rep(file, lengths(uses)), name = unlist(uses)))
calls$to <- file[match(calls$name, name)]
upward <- calls[layer_of(calls$from) < layer_of(calls$to), ]
twice <- nzchar(name) & name %in% name[duplicated(name)]
faults <- c(
  sprintf("%s: `%s` is defined more than once", file[twice], name[twice]),
  sprintf("%s: `%s` is never used", file, name)[!name %in% reached],
  sprintf("%s: uses `%s` from a later layer, %s", upward$from, upward$name, upward$to)
)
writeLines(c(faults, sprintf("%d faults in %d names", length(faults), sum(nzchar(name)))))

if ("cycles" %in% commandArgs(trailingOnly = TRUE)) {
  reaches <- table(factor(calls$from, files), factor(calls$to, files)) + diag(length(files)) > 0
  for (step in seq_len(ceiling(log2(length(files))))) reaches <- reaches %*% reaches > 0
  circles <- Filter(
    function(x) length(x) > 1L, split(files, max.col(reaches & t(reaches), "first"))
  )
  for (circle in circles) writeLines(strwrap(paste0(length(circle), ": ", toString(circle)), 100L))
}
quit(status = as.integer(length(faults) > 0L))
