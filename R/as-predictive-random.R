# Linear predictors with random effects, at the training rows and at new ones.
#
# The packages' own predict() gives no variances, so a predictor is rebuilt from a list of:
#
#   terms, coefficients, contrasts  of the fixed effects
#   random                          from random_terms()
#   fitted                          its value in the training rows, which the rebuilt one must match
#   offset                          whether the frame's "(offset)" belongs to it
#   multiplier                      optional: of the fixed effects and offsets

# For each random term: the `terms` left of its bar, its `columns`, the variables that make its
# `groups`, each training row's `level`, the levels' `effects`, and a `root` of their covariance.
# Both packages join the effects of terms that share a grouping, and lme4 reorders its `bars`.
random_terms <- function(bars, columns, groupings, effects, covariances, frame) {
  # A structure, as in diag(x | g), shows in the covariances.
  bars <- lapply(lapply(bars, str2lang), function(bar) if (is_call_to(bar, "|")) bar else bar[[2L]])
  if (!all(vapply(bars, is_call_to, NA, "|"))) abort_not_rebuilt()
  side <- function(bar, i) stats::terms(stats::as.formula(call("~", bar[[i]]), baseenv()))
  owner <- attr(groupings, "assign")
  lapply(seq_along(columns), function(k) {
    bar <- Find(function(bar) {
      deparse1(bar[[3L]]) == names(columns)[[k]] &&
        identical(colnames(design_matrix(side(bar, 2L), frame, frame)), columns[[k]])
    }, bars)
    size <- length(columns[[k]])
    if (is.null(bar) || NROW(covariances[[k]]) != size) abort_not_rebuilt()
    before <- sum(lengths(columns)[owner == owner[[k]] & seq_along(owner) < k])
    own <- as.matrix(effects[[owner[[k]]]])[, before + seq_len(size), drop = FALSE]
    spectrum <- eigen(matrix(covariances[[k]], size), symmetric = TRUE)
    list(
      terms = side(bar, 2L), groups = term_variables(side(bar, 3L)), effects = own,
      level = match(as.character(groupings[[owner[[k]]]]), rownames(own)),
      root = spectrum$vectors %*% diag(sqrt(pmax(spectrum$values, 0)), size)
    )
  })
}

abort_not_rebuilt <- function() {
  abort_not_handled("a mixed model whose fitted values do not follow from its formula and effects")
}

# The model matrix of `terms` for a model frame, coded as the `training` frame is.
design_matrix <- function(terms, frame, training, contrasts = NULL) {
  for (name in term_variables(terms)) {
    fitted <- training[[name]] %||% abort_not_rebuilt()
    if (is.character(fitted)) fitted <- factor(fitted)
    frame[[name]] <- coded_as_fitted(frame[[name]], fitted, name)
  }
  stats::model.matrix(terms, frame, contrasts[names(contrasts) %in% term_variables(terms)])
}

# The predictor's `value`, and in the rows of `unseen` groups, where `levels` are NA, its variance
# `between` groups with each term's `shares` in it. For effect_variance(), also the fixed `design`
# and each term's `loadings` on standard normal effects.
evaluate_predictor <- function(predictor, frame, training, levels) {
  terms <- stats::delete.response(predictor$terms)
  design <- design_matrix(terms, frame, training, predictor[["contrasts"]])
  coefficients <- predictor$coefficients[!is.na(predictor$coefficients)]
  if (!all(names(coefficients) %in% colnames(design))) abort_not_rebuilt()
  offsets <- c(term_variables(terms)[attr(terms, "offset")], if (predictor$offset) "(offset)")
  value <- design[, names(coefficients), drop = FALSE] %*% coefficients
  value <- as.vector(Reduce(`+`, frame[offsets], value)) * (predictor[["multiplier"]] %||% 1)
  shares <- matrix(0, nrow(frame), length(levels))
  loadings <- list()
  for (k in seq_along(predictor$random)) {
    term <- predictor$random[[k]]
    z <- design_matrix(term$terms, frame, training)
    new <- is.na(levels[[k]])
    value <- value + rowSums(z * replace(term$effects[levels[[k]], , drop = FALSE], new, 0))
    value[!stats::complete.cases(frame[term$groups])] <- NA
    loadings[[k]] <- list(values = z %*% term$root, level = levels[[k]], size = nrow(term$effects))
    shares[, k] <- new * rowSums(loadings[[k]]$values^2)
  }
  list(
    value = unname(value), unseen = Reduce(`|`, lapply(levels, is.na), FALSE),
    between = rowSums(shares), shares = shares, design = design, loadings = loadings
  )
}

fitted_predictor <- function(predictor, training) {
  old <- evaluate_predictor(predictor, training, training, lapply(predictor$random, `[[`, "level"))
  fitted <- as.vector(predictor$fitted)
  matched <- length(fitted) == nrow(training) &&
    all(abs(old$value - fitted) <= 1e-6 * (1 + max(abs(fitted))))
  if (!isTRUE(matched)) abort_not_rebuilt()
  c(old, list(qr = qr(old$design)))
}

# A term's number of groups, less the fixed effects that are constant within them.
between_group_df <- function(term, old) {
  first <- match(term$level, term$level)
  within <- old$design - old$design[first, , drop = FALSE]
  within[abs(within) < 1e-10 * abs(old$design)] <- 0
  max(nrow(term$effects) - (old$qr$rank - qr(within)$rank), 1)
}

# Maximum likelihood divides a sum of squares by the number of groups, and not by its `df`.
unbiased_term <- function(term, df) {
  term$root <- term$root * sqrt(nrow(term$effects) / df)
  term
}

new_predictor <- function(predictor, old, frame, training) {
  levels <- lapply(predictor$random, function(term) {
    if (any(lengths(frame[term$groups]) != nrow(frame))) {
      abort("In `newdata`, ", show_names(term$groups), " must hold one label a row.")
    }
    term$level[match_group_rows(frame[term$groups], training[term$groups])]
  })
  new <- evaluate_predictor(predictor, frame, training, levels)
  new$value[undetermined_rows(old$qr, new$design)] <- NA
  new
}

# For each row of `new`, a row of `old` in the same group. Ids may be numbers in one and labels in
# the other, and 1e5 is then "100000".
match_group_rows <- function(new, old) {
  keys <- Map(function(new, old, name) {
    if (predictor_type(new) == predictor_type(old) && !is.factor(new) && !is.factor(old)) {
      return(match(c(old, new), old))
    }
    if (!all(c(predictor_type(new), predictor_type(old)) %in% c("labels", "numbers"))) {
      check_same_type(new, old, name)
    }
    ids <- c(as.character(old), as.character(new))
    if (is.numeric(new) || is.numeric(old)) ids <- suppressWarnings(as.double(ids))
    match(ids, ids[seq_along(old)])
  }, new, old, names(old))
  keys <- do.call(paste, unname(keys))
  match(keys[-seq_len(nrow(old))], keys[seq_len(nrow(old))])
}

# The variance of the error in each new row's known effects, from the mixed model equations
# (Henderson 1975). Effects of nested or crossed groups err in opposite ways, so their separate
# variances would add up to too much.
effect_variance <- function(old, new, information, with_fixed) {
  fixed <- if (with_fixed) old$qr$pivot[seq_len(old$qr$rank)]
  if (!length(old$loadings) && !length(fixed)) return(0)
  fitted <- effect_design(old, fixed)
  prior <- rep(c(1, 0), c(ncol(fitted) - length(fixed), length(fixed)))
  precision <- Matrix::crossprod(sqrt(information) * fitted) + Matrix::Diagonal(x = prior)
  root <- tryCatch(
    suppressWarnings(Matrix::expand(Matrix::Cholesky(precision, LDL = FALSE))),
    error = function(error) abort("`x` leaves its effects undetermined. Check that it converged.")
  )
  rows <- root$P %*% Matrix::t(effect_design(new, fixed))
  # Crossed groups make the solution dense, so it is taken 1,000 rows at a time.
  chunks <- split(seq_len(ncol(rows)), (seq_len(ncol(rows)) - 1L) %/% 1000L)
  unlist(use.names = FALSE, lapply(chunks, function(at) {
    Matrix::colSums(Matrix::solve(root$L, rows[, at, drop = FALSE])^2)
  }))
}

# A sparse matrix with a column for each standard normal effect, then the `fixed` columns.
effect_design <- function(predictor, fixed) {
  fixed <- list(
    values = predictor$design[, fixed, drop = FALSE], level = rep(1L, nrow(predictor$design)),
    size = 1L
  )
  do.call(cbind, lapply(c(predictor$loadings, list(fixed)), function(term) {
    columns <- (term$level - 1L) * ncol(term$values) + col(term$values)
    known <- !is.na(columns) & is.finite(term$values)
    Matrix::sparseMatrix(
      row(columns)[known], columns[known], x = term$values[known],
      dims = dim(columns) * c(1L, term$size)
    )
  }))
}

# A predictor that is the same in every row.
constant_predictor <- function(value, rows) {
  list(
    terms = stats::terms(~1), coefficients = c(`(Intercept)` = value), random = list(),
    fitted = rep(value, rows), offset = FALSE
  )
}
