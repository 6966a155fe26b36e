# A classifier's probabilities for a population whose classes have other shares, and are otherwise
# alike (Saerens, Latinne and Decaestecker 2002).

# What a fit keeps: the classes' `observed` shares, those that it `stated`, and from `n` rows. Of
# much `data` only some `rows` are read, with their repair `after`, and their stated shares are then
# the more precise.
fit_shares <- function(fit, data, rows, after) {
  classes <- kind_classes(rows)
  if (is.null(classes)) return(NULL)
  weights <- row_weights(rows) / total_weight(rows)
  stated <- unname(drop(crossprod(weights, kind_chances(fit, after))))
  if (length(classes) < NROW(data$x)) {
    n <- min(effective_size(data), sketch_size(data))
    return(list(observed = stated, stated = stated, n = n))
  }
  observed <- drop(rowsum(c(weights, 0 * stated), c(classes, seq_along(stated))))
  list(observed = unname(observed), stated = stated, n = effective_size(data))
}

# `x` holds the repaired predictions.
at_new_shares <- function(fit, x, prevalence) {
  chances <- kind_chances(fit, x)
  if (is.null(chances)) refuse_kind(fit, "`prevalence`", "Leave it out.")
  old <- fit$spec[["shares"]] %||%
    abort("`prevalence` needs the classes' old shares, which this fit did not keep. Fit it again.")
  ratios <- if (identical(prevalence, "estimate")) {
    estimate_ratios(chances[!missing_rows(chances), , drop = FALSE], old)
  } else {
    base <- ifelse(old$observed > 0, old$observed, old$stated)
    read_shares(prevalence, fit, colnames(chances)) / base
  }
  kind_from_chances(fit, reweigh_classes(chances, replace(ratios, !is.finite(ratios), 1)))
}

reweigh_classes <- function(chances, ratios) {
  # A row keeps its own order among the classes if all that it allows have a share of 0.
  chances <- chances * rep(pmax(ratios, 1e-300), each = nrow(chances))
  chances / rowSums(chances)
}

read_shares <- function(prevalence, fit, classes) {
  shares <- if (is.numeric(prevalence)) stats::setNames(as.double(prevalence), names(prevalence))
  if (length(shares) == 1L && length(classes) == 2L) {
    named <- match(names(shares), classes)
    share <- unname(shares)
    shares <- if (length(named)) abs(share - (1:2 != named)) else drop(kind_chances(fit, share))
  }
  matched <- length(shares) == length(classes)
  if (!is.null(names(shares))) shares <- shares[match(classes, names(shares))]
  if (!matched || !isTRUE(all(shares >= 0) && abs(sum(shares) - 1) < 0.02)) {
    abort(
      "`prevalence` must be \"estimate\", or a share for each class (", show_values(classes, 8L),
      ") with a sum of 1", if (length(classes) == 2L) ", or the event's share alone", "."
    )
  }
  unname(shares)
}

# The EM estimate of the new shares over the old. Shares that have not moved would only gain noise,
# so the likelihood ratio must be clear at the 1% level, and the change is then shrunk as by James
# and Stein. The old shares have an error too.
estimate_ratios <- function(chances, old, steps = 1000L) {
  base <- pmax(old$stated, 1e-300)
  ratios <- rep(1, length(base))
  if (!nrow(chances)) return(ratios)
  for (step in seq_len(steps)) {
    before <- ratios
    ratios <- ratios * drop(crossprod(chances, 1 / drop(chances %*% ratios))) / nrow(chances) / base
    if (sum(abs(ratios - before) * base) < 1e-7) break
  }
  statistic <- 2 * sum(log(chances %*% ratios)) / (1 + nrow(chances) / old$n)
  df <- length(base) - 1
  if (!isTRUE(statistic > stats::qchisq(0.99, df))) return(0 * base + 1)
  1 + (ratios - 1) * (1 - df / statistic)
}
