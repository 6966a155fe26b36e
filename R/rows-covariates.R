# Reading `covariates`.

read_covariates <- function(covariates, n, other = "x") {
  if (!is.data.frame(covariates)) {
    abort("`covariates` must be a data frame, not ", show_type(covariates), ".")
  }
  check_same_rows(nrow(covariates), n, "covariates", other)
  list2DF(as.list(covariates), n)
}

# The fit's covariates, which are `names`, among the columns of new ones.
read_new_covariates <- function(covariates, names, n) {
  if (is.null(names)) {
    if (!is.null(covariates)) abort("`covariates` is not used: this fit was made without them.")
    return(NULL)
  }
  absent <- setdiff(names, names(covariates))
  if (length(absent)) {
    abort("`covariates` must be a data frame with the fit's columns, but lacks ", show_names(absent), ".")
  }
  read_covariates(covariates[names], n, "newdata")
}
