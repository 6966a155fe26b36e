/* Parametric forecasts and their mixtures, on the normal scale. */
#ifndef RECALIBRATE_FAMILY_H
#define RECALIBRATE_FAMILY_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_PARAMETERS = 3 };

typedef enum { CONTINUOUS, COUNT, POINT } family_support;

/* `a` holds the parameters, in the order of the table in R/predictive.R. */
typedef struct {
  const char *name;
  int parameters;
  family_support support;
  double (*log_tail)(double y, const double *a, int lower_tail);
  /* Exact at infinite z. Elsewhere, where trusted() says no, it is only a start for a search. */
  double (*quantile)(double z, const double *a);
  double (*log_density)(double y, const double *a); /* at finite y */
  /* NULL for counts. It may overflow, or give NaN where it does not apply. */
  double (*crps)(double y, const double *a);
  /* NULL if quantile() is a closed form. */
  bool (*trusted)(double z, const double *a);
  /* NULL unless z has a closed form. */
  double (*z)(double y, const double *a);
} family;

/* NULL for an unknown name. */
const family *find_family(const char *name);

/* One forecast. Component k has the parameters parameter[.][k * stride] and the weight
 * mixing[k * stride]; the weights sum to 1, and `mixing` is NULL for a single component. */
typedef struct {
  const family *family;
  const double *parameter[MAX_PARAMETERS];
  const double *mixing;
  ptrdiff_t components, stride;
} mixture;

/* qnorm(P(Y <= y)), or with `left` qnorm(P(Y < y)). */
double mixture_z(const mixture *forecast, double y, bool left);
double mixture_cdf(const mixture *forecast, double y);
/* The smallest y whose mixture_z() is at least z. */
double mixture_quantile(const mixture *forecast, double z);
double mixture_log_density(const mixture *forecast, double y);

#endif
