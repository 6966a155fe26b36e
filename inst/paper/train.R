# The first step: train a model, and forecast every row. Needs network.R and protocol.R.

# nolint start: object_usage_linter. It cannot see functions that other scripts define.
train_job <- function(job, routines) {
  data <- read_data(job$file)
  # One seed for every split, so that a protocol's five test folds partition the rows.
  set.seed(1)
  rows <- split_rows(length(data$y), job$protocol, job$data, job$fold)
  set.seed(job$seed)
  fit <- train_model(
    routines, data$x[rows$train, , drop = FALSE], data$y[rows$train], job$model,
    adversarial = job$protocol == "held_out" && job$model == "ensemble"
  )
  list(rows = rows, forecasts = cbind(predict_model(routines, fit, data$x), y = data$y))
}
# nolint end
