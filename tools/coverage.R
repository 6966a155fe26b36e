# Measures the tests' line coverage of R and of C, and fails if either is under 95%.
# The lines that no test runs are listed in build/uncovered.txt.

target <- 95
Sys.setenv(NOT_CRAN = "true")
unlink(Sys.glob("src/*.o"))
lines <- covr::tally_coverage(covr::package_coverage(type = "tests"), by = "line")
covered <- lines$value > 0

missed <- split(lines$line[!covered], lines$filename[!covered])
writeLines(paste0(names(missed), ": ", vapply(missed, toString, "")), "build/uncovered.txt")

language <- ifelse(startsWith(lines$filename, "R/"), "R", "C")
percent <- 100 * tapply(covered, language, mean)[c("R", "C")]
counts <- table(language)[names(percent)]
writeLines(sprintf("%s: %.2f%% of %d lines", names(percent), percent, counts))
quit(status = as.integer(!isTRUE(all(percent >= target))))
