/* The boundary with R: helpers for the glue in ffi_*.c, and the entry points that init.c registers.
 * Glue checks types and lengths, so that no R object can make a kernel read out of bounds. */
#ifndef RECALIBRATE_FFI_H
#define RECALIBRATE_FFI_H

#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#include <Rinternals.h>
#include <stdbool.h>

#define ANY_LENGTH ((R_xlen_t)-1)

/* Raises a recalibrate_error unless `ok`. R code checks users' input, so this means damage. */
_Noreturn void ffi_abort_damaged(void);
static inline void ffi_require(bool ok) {
  if (!ok) ffi_abort_damaged();
}

const double *ffi_doubles(SEXP x, R_xlen_t length);
const int *ffi_integers(SEXP x, R_xlen_t length);
/* NULL for R's NULL, which stands for weights of 1. */
const double *ffi_optional_doubles(SEXP x, R_xlen_t length);
double ffi_number(SEXP x);
bool ffi_flag(SEXP x);
/* Indices counted from 1, each checked to be at most `limit`. */
const int *ffi_indices(SEXP x, R_xlen_t length, R_xlen_t limit);
/* Allocates element `at` of a protected list, filled with zeros. */
double *ffi_add_doubles(SEXP list, R_xlen_t at, R_xlen_t length);
/* The list that newton() takes, filled with zeros: `value`, `gradient` and `hessian`. */
SEXP ffi_objective(int size);

/* Shared */
SEXP ffi_scan_numbers(SEXP x);
SEXP ffi_private_uniform(SEXP n, SEXP stream);
SEXP ffi_fingerprint(SEXP x);

/* Distributions */
SEXP ffi_family(SEXP op, SEXP name, SEXP parameters, SEXP mixing, SEXP rows, SEXP x);
SEXP ffi_quantiles(SEXP op, SEXP values, SEXP levels, SEXP levels_z, SEXP rows, SEXP x);
SEXP ffi_idr(SEXP op, SEXP thresholds, SEXP starts, SEXP knots, SEXP chances, SEXP centres, SEXP x);
SEXP ffi_sort_rows(SEXP values);
SEXP ffi_decode_positions(SEXP codes, SEXP offset, SEXP size);
SEXP ffi_pit_cdf(SEXP lower, SEXP upper, SEXP weights, SEXP normal_scale, SEXP levels, SEXP cluster,
                 SEXP clusters);
SEXP ffi_log_between(SEXP lower, SEXP upper);
SEXP ffi_z_within(SEXP lower, SEXP upper, SEXP share);
SEXP ffi_z_from_log(SEXP log_p);
SEXP ffi_censor_pits(SEXP z, SEXP upper, SEXP edge);
SEXP ffi_tally(SEXP values, SEXP weights, SEXP order, SEXP midway);
SEXP ffi_bin_tally(SEXP values, SEXP cumulative, SEXP edges);
SEXP ffi_temperature_map(SEXP op, SEXP temperature, SEXP z);
SEXP ffi_temperature_best_step(SEXP values, SEXP cumulative, SEXP points, SEXP limit);
SEXP ffi_isotonic_map(SEXP op, SEXP knots, SEXP levels, SEXP z);
SEXP ffi_interval_levels(SEXP lower, SEXP upper, SEXP weights, SEXP knots, SEXP cumulative);
SEXP ffi_spline_map(SEXP op, SEXP knots, SEXP theta, SEXP z);
SEXP ffi_spline_loss(SEXP knots, SEXP theta, SEXP lower, SEXP upper, SEXP weights);
SEXP ffi_emos_loss(SEXP theta, SEXP df, SEXP terms, SEXP lower, SEXP upper, SEXP weights);
SEXP ffi_idr_fit(SEXP centres, SEXP totals, SEXP place, SEXP passed, SEXP weights, SEXP thresholds);

/* Classifiers */
SEXP ffi_pav(SEXP y, SEXP weights);
SEXP ffi_pav_along(SEXP y, SEXP weights, SEXP x, SEXP order);
SEXP ffi_is_zero_one(SEXP y);
SEXP ffi_edge_gaps(SEXP p);
SEXP ffi_width_bins(SEXP p, SEXP bins);
SEXP ffi_tally_outcomes(SEXP x, SEXP y, SEXP weights, SEXP bin, SEXP bins);
SEXP ffi_quadrature_rows(SEXP link, SEXP x, SEXP y, SEXP weights, SEXP range);
SEXP ffi_rank_bins(SEXP x, SEXP y, SEXP weights, SEXP order, SEXP bins, SEXP fine_ends);
SEXP ffi_auc(SEXP x, SEXP y, SEXP weights, SEXP order);
SEXP ffi_isotonic_blocks(SEXP x, SEXP y, SEXP weights);
SEXP ffi_join_points(SEXP knots, SEXP values, SEXP x);
SEXP ffi_spline_probabilities(SEXP knots, SEXP values, SEXP slopes, SEXP x);
SEXP ffi_link_logits(SEXP link, SEXP p);
SEXP ffi_logistic_loss(SEXP centre, SEXP scale, SEXP theta, SEXP link, SEXP x, SEXP y, SEXP weights,
                       SEXP targets, SEXP with_value);
SEXP ffi_logistic_probabilities(SEXP centre, SEXP scale, SEXP theta, SEXP z);
SEXP ffi_draw_binomials(SEXP size, SEXP p, SEXP draws, SEXP stream);
SEXP ffi_pav_columns(SEXP y, SEXP weights);
SEXP ffi_row_sums(SEXP x);
SEXP ffi_top_label(SEXP x, SEXP columns);
SEXP ffi_relative_logits(SEXP link, SEXP x);
SEXP ffi_softmax(SEXP logits, SEXP slope, SEXP take_log);
SEXP ffi_mean_logits(SEXP logits, SEXP y, SEXP weights);
SEXP ffi_softmax_cumulants(SEXP logits, SEXP weights, SEXP slope);
SEXP ffi_scaled_probabilities(SEXP x, SEXP bias, SEXP slopes);
SEXP ffi_scaled_loss(SEXP x, SEXP bias, SEXP slopes, SEXP y, SEXP weights);

#endif
