#include "ffi.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

/* The cast through void (*)(void) is the one that compilers accept between function types. */
#define ENTRY(name, arguments)                                                                     \
  { #name, (DL_FUNC)(void (*)(void))(name), arguments }

static const R_CallMethodDef entries[] = {
    /* Shared */
    ENTRY(ffi_scan_numbers, 1),
    ENTRY(ffi_private_uniform, 2),
    ENTRY(ffi_fingerprint, 1),

    /* Distributions */
    ENTRY(ffi_family, 6),
    ENTRY(ffi_quantiles, 6),
    ENTRY(ffi_idr, 7),
    ENTRY(ffi_sort_rows, 1),
    ENTRY(ffi_decode_positions, 3),
    ENTRY(ffi_pit_cdf, 7),
    ENTRY(ffi_log_between, 2),
    ENTRY(ffi_z_within, 3),
    ENTRY(ffi_z_from_log, 1),
    ENTRY(ffi_censor_pits, 3),
    ENTRY(ffi_tally, 4),
    ENTRY(ffi_bin_tally, 3),
    ENTRY(ffi_temperature_map, 3),
    ENTRY(ffi_temperature_best_step, 4),
    ENTRY(ffi_isotonic_map, 4),
    ENTRY(ffi_interval_levels, 5),
    ENTRY(ffi_spline_map, 4),
    ENTRY(ffi_spline_loss, 5),
    ENTRY(ffi_emos_loss, 6),
    ENTRY(ffi_idr_fit, 6),

    /* Classifiers */
    ENTRY(ffi_pav, 2),
    ENTRY(ffi_pav_along, 4),
    ENTRY(ffi_is_zero_one, 1),
    ENTRY(ffi_edge_gaps, 1),
    ENTRY(ffi_width_bins, 2),
    ENTRY(ffi_tally_outcomes, 5),
    ENTRY(ffi_quadrature_rows, 5),
    ENTRY(ffi_rank_bins, 6),
    ENTRY(ffi_auc, 4),
    ENTRY(ffi_isotonic_blocks, 3),
    ENTRY(ffi_join_points, 3),
    ENTRY(ffi_spline_probabilities, 4),
    ENTRY(ffi_link_logits, 2),
    ENTRY(ffi_logistic_loss, 9),
    ENTRY(ffi_logistic_probabilities, 4),
    ENTRY(ffi_draw_binomials, 4),
    ENTRY(ffi_pav_columns, 2),
    ENTRY(ffi_row_sums, 1),
    ENTRY(ffi_top_label, 2),
    ENTRY(ffi_relative_logits, 2),
    ENTRY(ffi_softmax, 3),
    ENTRY(ffi_mean_logits, 3),
    ENTRY(ffi_softmax_cumulants, 3),
    ENTRY(ffi_scaled_probabilities, 3),
    ENTRY(ffi_scaled_loss, 5),

    {NULL, NULL, 0},
};

attribute_visible void R_init_recalibrate(DllInfo *dll);

void R_init_recalibrate(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
