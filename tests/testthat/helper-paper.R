paper_file <- function(name) system.file("paper", name, package = "recalibrate", mustWork = TRUE)

# The reproduction's functions, which the package does not export.
paper_scripts <- function() {
  scripts <- new.env()
  for (name in c("network.R", "protocol.R", "train.R", "score.R", "tables.R")) {
    sys.source(paper_file(name), scripts)
  }
  scripts
}
