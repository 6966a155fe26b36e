# Runs one step of the experiment. README.md, beside this file, has the details.

usage <- "Usage: Rscript run.R train|score data=DIR [cache=DIR] [output=DIR] [cores=N]"
arguments <- commandArgs(trailingOnly = TRUE)
step <- arguments[1]
given <- stats::setNames(sub("^[^=]*=", "", arguments[-1]), sub("=.*", "", arguments[-1]))
settings <- c(
  data = NA, cache = tools::R_user_dir("recalibrate", "cache"), output = ".",
  cores = if (.Platform$OS.type == "windows") "1" else "2"
)
if (!step %in% c("train", "score") || !"data" %in% names(given) ||
      !all(names(given) %in% names(settings))) {
  stop(usage, call. = FALSE)
}
settings[names(given)] <- given
if (!grepl("^[1-9][0-9]*$", settings[["cores"]])) {
  stop("cores must be a positive whole number.", call. = FALSE)
}
cores <- as.integer(settings[["cores"]])

# Rscript passes its script's path with each space spelt "~+~".
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(gsub("~+~", " ", script, fixed = TRUE))
for (file in c("network.R", "protocol.R", "train.R", "score.R", "tables.R")) {
  source(file.path(here, file))
}
jobs <- list_jobs(find_data(settings[["data"]]), settings[["cache"]])

if (step == "train") {
  routines <- compile_network(
    file.path(here, "network.c"),
    flags = "-O3 -march=native -fno-math-errno -fno-trapping-math"
  )
  run_jobs(jobs, jobs$forecasts, function(job) train_job(job, routines), cores)
} else {
  untrained <- sum(!file.exists(jobs$forecasts))
  if (untrained > 0) {
    stop(
      untrained, " of ", nrow(jobs), " models are not in '", settings[["cache"]],
      "'. Run the train step first.",
      call. = FALSE
    )
  }
  # Saved scores are reused only with the same installation of the package and the same score.R.
  loadNamespace("recalibrate")
  version <- paste0(
    "scores-", gsub("[^0-9]", "", utils::packageDescription("recalibrate")$Built), "-",
    substr(tools::md5sum(file.path(here, "score.R")), 1, 8)
  )
  saved <- file.path(settings[["cache"]], version, basename(jobs$forecasts))
  run_jobs(jobs, saved, function(job) score_job(readRDS(job$forecasts)), cores)

  output <- settings[["output"]]
  dir.create(output, recursive = TRUE, showWarnings = FALSE)
  labels <- c("protocol", "data", "model", "run", "fold")
  write_score_tables(bind_jobs(jobs, lapply(saved, readRDS), labels), output)
  first <- jobs[jobs$protocol == "paper" & jobs$run == 1 & jobs$fold == 1, ]
  profiles <- lapply(lapply(first$forecasts, readRDS), objective_profile)
  write_table(bind_jobs(first, profiles, c("data", "model")), output, "objective.csv")
  message("Wrote results.csv, diagnostics.csv, curves.csv and objective.csv to '", output, "'.")
}
