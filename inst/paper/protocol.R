# The data sets, how their rows are split, and the list of fits that make up the experiment.

data_sets <- c(
  "airfoil", "boston", "concrete", "fish_toxicity", "kin8nm", "protein", "wine_red", "wine_white",
  "year_msd"
)

# The data sets found in `folder`, as named paths.
find_data <- function(folder) {
  files <- stats::setNames(file.path(folder, paste0(data_sets, ".csv")), data_sets)
  original <- file.path(folder, "YearPredictionMSD.txt")
  if (file.exists(original)) files[["year_msd"]] <- original
  found <- file.exists(files)
  if (!any(found)) {
    stop("'", folder, "' holds none of ", toString(basename(files)), ".", call. = FALSE)
  }
  if (!all(found)) message("Not in '", folder, "', so left out: ", toString(data_sets[!found]))
  files[found]
}

# A CSV file has a header and its target last; the original song file has none, and its year first.
read_data <- function(file) {
  original <- basename(file) == "YearPredictionMSD.txt"
  values <- as.matrix(utils::read.csv(file, header = !original, row.names = NULL))
  if (!is.numeric(values) || ncol(values) < 2 || nrow(values) < 10 || !all(is.finite(values))) {
    stop(
      "'", file, "' must be comma-separated numbers, with none missing, in at least 2 columns and ",
      "10 rows.",
      call. = FALSE
    )
  }
  target <- if (original) 1 else ncol(values)
  list(x = values[, -target, drop = FALSE], y = as.double(values[, target]))
}

# The row numbers to train on, calibrate on and test on.
split_rows <- function(n, protocol, data, fold) {
  if (data == "year_msd") {
    # One fixed split: the last 51,630 of 515,345 rows are the test set.
    test <- seq(to = n, length.out = round(n * 51630 / 515345))
    rest <- seq_len(n - length(test))
    calibration <- sort(sample(rest, length(rest) %/% 4))
  } else {
    folds <- sort(rep_len(1:5, n))
    if (protocol == "held_out") folds <- sample(folds)
    test <- which(folds == fold)
    rest <- which(folds != fold)
    calibration <- which(folds == fold %% 5 + 1)
  }
  if (protocol == "paper") {
    return(list(train = rest, calibration = rest, test = test))
  }
  list(train = setdiff(rest, calibration), calibration = calibration, test = test)
}

# A row for each model to train. A job's seed depends on nothing but its own labels, and its cache
# file is named after the data's checksum, so that a changed file is trained afresh.
list_jobs <- function(files, cache) {
  jobs <- expand.grid(
    fold = 1:5, model = c("dropout", "ensemble"), data = data_sets, run = 1:5,
    protocol = c("paper", "held_out"), stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE
  )
  jobs$seed <- seq_len(nrow(jobs))
  single <- jobs$data == "year_msd"
  wanted <- jobs$data %in% names(files) & (jobs$fold == 1 | !single) &
    (jobs$run == 1 | (jobs$protocol == "paper" & !single))
  jobs <- jobs[wanted, ]
  jobs$label <- paste(jobs$protocol, jobs$data, jobs$model, jobs$run, jobs$fold, sep = "-")
  jobs$file <- unname(files[jobs$data])
  checksum <- substr(tools::md5sum(files)[jobs$file], 1, 8)
  jobs$forecasts <- file.path(cache, paste0(jobs$label, "-", checksum, ".rds"))
  jobs[order(jobs$run), ]
}

# Saves `work(job)` in `outputs`, for each job whose output is not there yet.
run_jobs <- function(jobs, outputs, work, cores) {
  dir.create(dirname(outputs[1]), recursive = TRUE, showWarnings = FALSE)
  waiting <- which(!file.exists(outputs))
  message(nrow(jobs) - length(waiting), " of ", nrow(jobs), " jobs are already done.")
  failures <- parallel::mclapply(seq_along(waiting), function(k) {
    i <- waiting[k]
    tryCatch(
      {
        # Renaming is atomic, so an interruption leaves no half-written result.
        partial <- paste0(outputs[i], ".part")
        saveRDS(work(jobs[i, , drop = FALSE]), partial)
        file.rename(partial, outputs[i])
        message(format(Sys.time(), "%T"), " [", k, "/", length(waiting), "] ", jobs$label[i])
      },
      error = function(e) paste0(jobs$label[i], ": ", conditionMessage(e))
    )
  }, mc.cores = cores, mc.preschedule = FALSE)
  if (!all(file.exists(outputs))) {
    stop(
      sum(!file.exists(outputs)), " jobs did not finish. ", utils::head(unlist(failures), 1),
      call. = FALSE
    )
  }
}
