# Installs those of the named programs and R packages that are missing.
# Usage: Rscript tools/need.R NAME...
#
# "Suggests" stands for that field of DESCRIPTION. Root gets Debian's builds where there are any.
# Other R packages come from CRAN, into build/library.

# The Debian package of each program.
programs <- c(
  compiler = "r-base-dev", `clang-format` = "clang-format", `clang-tidy` = "clang-tidy",
  pandoc = "pandoc", qpdf = "qpdf", postgres = "postgresql"
)

library_path <- file.path("build", "library")
dir.create(library_path, showWarnings = FALSE, recursive = TRUE)
.libPaths(c(library_path, .libPaths()))

suggested_packages <- function() {
  trimws(sub("\\(.*", "", strsplit(read.dcf("DESCRIPTION", "Suggests"), ",")[[1L]]))
}

is_present <- function(name) {
  if (!name %in% names(programs)) return(nzchar(system.file(package = name)))
  # Debian keeps the server off the PATH.
  if (name == "postgres" && length(Sys.glob("/usr/lib/postgresql/*/bin/postgres"))) return(TRUE)
  if (name != "compiler") return(nzchar(Sys.which(name)))
  # The package links to BLAS and Fortran's runtime, so a C compiler alone is not enough.
  config <- function(variable) tools::Rcmd(c("config", variable), stdout = TRUE)
  probe <- tempfile(fileext = ".c")
  writeLines("int main(void) { return 0; }", probe)
  link <- paste(config("CC"), probe, "-o", tempfile(), config("BLAS_LIBS"), config("FLIBS"))
  system(link, ignore.stderr = TRUE) == 0L
}

debian_names <- function(names) {
  ifelse(names %in% names(programs), programs[names], paste0("r-cran-", tolower(names)))
}

install_from_debian <- function(names) {
  apt <- function(...) {
    arguments <- c("-qq", "-o", "DPkg::Lock::Timeout=120", ...)
    system2("apt-get", arguments, stdout = FALSE, env = "DEBIAN_FRONTEND=noninteractive")
  }
  apt("update")
  wanted <- intersect(debian_names(names), system2("apt-cache", "pkgnames", stdout = TRUE))
  if (!length(wanted)) return(invisible())
  message("Installing from Debian: ", toString(wanted))
  apt("install", "--yes", "--no-install-recommends", wanted)
}

install_from_cran <- function(names) {
  message("Installing from CRAN: ", toString(names))
  # Lets fs, which testthat needs, build without libuv's headers.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  utils::install.packages(names, library_path, Ncpus = parallel::detectCores())
}

wanted <- commandArgs(trailingOnly = TRUE)
if ("Suggests" %in% wanted) wanted <- c(setdiff(wanted, "Suggests"), suggested_packages())
absent <- function() Filter(Negate(is_present), wanted)

lacking <- absent()
if (length(lacking)) {
  is_root <- Sys.info()[["effective_user"]] == "root"
  if (is_root && nzchar(Sys.which("apt-get"))) install_from_debian(lacking)
  packages <- setdiff(absent(), names(programs))
  if (length(packages)) install_from_cran(packages)
  lacking <- absent()
}
if (length(lacking)) {
  stop(
    "Could not install: ", toString(lacking), ". On Debian, run as root:\n  apt-get install ",
    paste(debian_names(lacking), collapse = " "),
    call. = FALSE
  )
}
