#' Forecasts in tables and other tools
#'
#' A [predictive] vector can be a column of a data frame, a tibble or a data.table. It survives
#' subsetting, `rbind()`, `merge()` and the verbs of dplyr and tidyr, which sort forecasts by their
#' medians. `match()`, `%in%` and `duplicated()` find equal forecasts. Functions that need numbers,
#' such as `sum()`, `sd()`, `sort()`, `table()` and `matrix()`, are errors: give them `mean(x)` or
#' `quantile(x)`.
#'
#' @section Saving:
#' `saveRDS()` keeps forecasts exactly. `write.csv()` and `paste()` give rounded text without commas
#' or spaces, such as `norm(10|1)`, which cannot be read back. For a text file, write
#' [confint()][confint.predictive] or [tidy()][tidy.predictive] of them.
#'
#' @section Tools that ignore the class:
#' A forecast's parameters are kept beside the vector, whose elements are codes such as
#' `Inf+486149i`. Some tools reach those codes without asking this package. A complex number in a
#' result means that this has happened.
#'
#' | Tool | Gives | Use instead |
#' |---|---|---|
#' | `ifelse()` | Codes | `replace()`, `dplyr::if_else()` |
#' | `for (f in x)` | Codes | `for (f in as.list(x))` |
#' | `unlist()`, `sapply()`, `c(1, x)` | Codes | `do.call(c, lapply(...))` |
#' | `as.matrix()`, `apply()` or `rowSums()` of a table | Codes | The table without the column |
#' | `data.table::fwrite()` | Codes | `tidy()` or `format()` first |
#' | `var()` | `NaN`, and a warning | `var(mean(x))` |
#' | `which.max()`, `which.min()` | 1, and a warning | `which.max(median(x))` |
#' | `match()` and `%in%` before R 4.2 | No match between vectors | `vctrs::vec_match()` |
#'
#' @section data.table:
#' * Grouped `sd()`, `median()`, `min()` and `max()` are errors. Grouped `mean()` and `sum()` give a
#'   column that is an error to print or use, unless every group holds one forecast, which is then
#'   returned. Take `mean(x)` into a column first, or write `c(mean(x))`.
#' * `rbindlist()` of different tables, `:=` into some rows, and making or picking forecasts within
#'   groups, as `.SD[.N]` does, drop the parameters. Using the result is an error.
#' * `melt()`, `dcast()` of the forecasts, and joins on them are errors. Reshape a row number, and
#'   index the forecasts by it.
#' * Sorting, grouping and `unique()` by the column go by where each forecast is stored, not by its
#'   value. Sort by `median(x)`, and group by `match(x, x)`.
#'
#' A vector saved by version 0.1.0 has large real numbers as its codes, which these tools accept.
#' `c(x)` stores it afresh.
#'
#' @examples
#' table <- data.frame(site = c("a", "b"), forecast = predictive("norm", mean = c(10, 20)))
#' table$forecast[2] %in% table$forecast
#' cbind(table, confint(table$forecast, level = 0.9))
#' @name predictive-columns
NULL
