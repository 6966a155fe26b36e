# Look-ups, tables and number formats for vignettes/paper.Rmd. figures.R draws its plots.

shipped <- function(name) {
  utils::read.csv(system.file("paper", name, package = "recalibrate", mustWork = TRUE))
}

our_results <- rbind(shipped("results.csv"), shipped("diagnostics.csv"))
paper_results <- shipped("paper_tables.csv")

# A cell is a data set and a model. Summaries leave the songs out, whether or not they were run.
all_cells <- unique(paper_results[c("data", "model")])
cells <- all_cells[all_cells$data != "year_msd", ]
ensembles <- cells$model == "ensemble"

method_labels <- c(
  base = "Base", isotonic = "Isotonic", temperature = "Temperature, printed",
  temperature_calibration = "Temperature, corrected",
  temperature_likelihood = "Temperature, likelihood", affine = "Affine", spline = "Spline",
  auto = "Auto"
)

look_up <- function(table, measure, method, where, column) {
  table <- table[table$measure == measure & table$method == method, ]
  stopifnot(nrow(table) > 0)
  table[[column]][match(paste(where$data, where$model), paste(table$data, table$model))]
}

ours <- function(measure, method, protocol = "paper", where = cells, column = "value") {
  look_up(our_results[our_results$protocol == protocol, ], measure, method, where, column)
}

printed <- function(measure, method, where = cells, column = "value") {
  look_up(paper_results, measure, method, where, column)
}

# With a true minus sign, which does not break at the end of a line.
num <- function(x, digits = 2) {
  x[] <- sub("-", "\u2212", formatC(round(x, digits) + 0, digits, format = "f"))
  x
}

count <- function(holds) paste(sum(holds), "of", length(holds))

listed <- function(x, digits = 2) paste(num(x, digits), collapse = " and ")

span <- function(x, link = "to") paste(num(min(x)), link, num(max(x)))

# The expected calibration error of n uniform PITs, in the paper's unit.
noise_floor <- function(n) 1000 * mean(1:10 / 10 * (1 - 1:10 / 10)) / n

# The median distance from the paper's calibration error, in percent.
error_gap <- function(method) {
  ratio <- ours("calibration_error", method) / printed("calibration_error", method)
  round(100 * stats::median(abs(ratio - 1)))
}

# The median percentage of the calibration error that a method removes, with held-out rows.
removed <- function(method) {
  error <- function(method) ours("calibration_error", method, "held_out")
  round(100 * stats::median(1 - error(method) / error("base")))
}

# Two columns, ours and the paper's, for one model on every data set.
side_by_side <- function(measure, method, model) {
  where <- all_cells[all_cells$model == model, ]
  vapply(list(ours, printed), function(source) {
    value <- source(measure, method, where = where)
    sd <- source(measure, method, where = where, column = "sd")
    spread <- ifelse(is.na(sd), "", paste0("&nbsp;<small>(", num(sd), ")</small>"))
    ifelse(is.na(value), "not reproduced", paste0(num(value), spread))
  }, character(nrow(where)))
}

comparison_table <- function(pairs, headings, caption) {
  knitr::kable(
    data.frame(unique(all_cells$data), pairs),
    col.names = c("Data", paste0(rep(headings, each = 2), "<br>", c("ours", "paper"))),
    align = c("l", rep("r", 2 * length(pairs))), caption = caption
  )
}

method_table <- function(model, measure, caption) {
  pairs <- lapply(c("base", "isotonic", "temperature"), function(method) {
    side_by_side(measure, method, model)
  })
  comparison_table(pairs, c("Base", "Isotonic", "Temperature"), caption)
}

model_table <- function(measure, method, caption) {
  pairs <- lapply(c("dropout", "ensemble"), function(model) side_by_side(measure, method, model))
  comparison_table(pairs, c("Dropout", "Ensemble"), caption)
}

summary_table <- function(protocol, caption) {
  rows <- lapply(names(method_labels), function(method) {
    error <- ours("calibration_error", method, protocol)
    change <- ours("nll", method, protocol) - ours("nll", "base", protocol)
    improved <- function(holds) if (method == "base") "" else sum(holds)
    c(
      method_labels[[method]], num(stats::median(error)),
      improved(error < ours("calibration_error", "base", protocol)),
      num(stats::median(change)), improved(change < 0),
      paste0(paste(round(range(ours("coverage_90", method, protocol))), collapse = " to "), "%")
    )
  })
  knitr::kable(do.call(rbind, rows), align = "lrrrrr", caption = caption, col.names = c(
    "Method", "Median error", "Cells improved", "Median change in NLL", "Cells improved",
    "Coverage of 90% interval"
  ))
}
