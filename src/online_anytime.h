/* A p-value that is valid at every time, from e-values that overlap in time.
 *
 * Batch i holds the forecasts of issued[i], which rises, and their last outcome came at known[i].
 * `e` has a row for each batch and a column for each alternative. Under the null, each has a
 * mean of at most 1 given what was known at issued[i].
 *
 * A batch joins the first chain whose last outcome it knew, so products along a chain are
 * supermartingales, even if the waits depend on the outcomes. So is their mixture over the
 * alternatives and over the starting points, where the k-th has the weight 1 / (k (k + 1)). The
 * chains share the level by the same weights, which sum to 1 however many there come to be; Ville's
 * inequality and a union bound do the rest. */
#ifndef RECALIBRATE_ONLINE_ANYTIME_H
#define RECALIBRATE_ONLINE_ANYTIME_H

#include <stddef.h>

enum { MAX_ALTERNATIVES = 16 };

double anytime_p(const double *e, ptrdiff_t batches, int alternatives, const double *issued,
                 const double *known);

#endif
