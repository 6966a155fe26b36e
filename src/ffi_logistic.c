#include "ffi_binary.h"
#include "interrupt.h"

#include <math.h>

/* One centre and scale make a straight model, and two a bent one. */
static Logistic read_logistic(SEXP centre, SEXP scale, SEXP theta) {
  const R_xlen_t k = Rf_xlength(centre);
  ffi_require(k == 1 || k == 2);
  Logistic model = {k == 2, {0, 0}, {1, 1}, {ffi_doubles(theta, k + 1)[0], 0, 0}};
  for (R_xlen_t j = 0; j < k; j++) {
    model.centre[j] = ffi_doubles(centre, k)[j];
    model.scale[j] = ffi_doubles(scale, k)[j];
    model.theta[j + 1] = REAL_RO(theta)[j + 1];
  }
  return model;
}

/* NULL stays NULL. */
static const Link *read_link(SEXP link) {
  if (Rf_isNull(link)) return NULL;
  Link *read = (Link *)R_alloc(1, sizeof(Link));
  *read = make_link(ffi_doubles(link, 3));
  return read;
}

SEXP ffi_fit_logistic(SEXP centre, SEXP scale, SEXP theta, SEXP link, SEXP x, SEXP y, SEXP weights,
                      SEXP targets, SEXP free) {
  Logistic model = read_logistic(centre, scale, theta);
  const LogisticRows data = {read_link(link), read_rows(x, y, weights), ffi_doubles(targets, 2)};
  const R_xlen_t size = XLENGTH(theta), count = Rf_xlength(free);
  ffi_require(count <= size);
  fit_logistic(&data, ffi_indices(free, count, size), (int)count, &model);
  SEXP result = Rf_allocVector(REALSXP, size);
  for (R_xlen_t j = 0; j < size; j++) REAL(result)[j] = model.theta[j];
  return result;
}

SEXP ffi_fit_logit_spline(SEXP u, SEXP size, SEXP events, SEXP knots, SEXP prior, SEXP penalty,
                          SEXP theta) {
  const R_xlen_t n = Rf_xlength(u), count = Rf_xlength(knots), terms = count + 1;
  ffi_require(count > 0 && count <= MAX_SPLINE_KNOTS);
  const LogitSpline spline = {ffi_doubles(u, n),
                              ffi_doubles(size, n),
                              ffi_doubles(events, n),
                              n,
                              ffi_doubles(knots, count),
                              ffi_doubles(prior, terms),
                              ffi_doubles(penalty, terms * terms),
                              (int)count};
  const char *names[] = {"theta", "logits", "information", "value", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *mode = ffi_add_doubles(result, 0, terms), *logits = ffi_add_doubles(result, 1, count);
  memcpy(mode, ffi_doubles(theta, terms), sizeof(double) * terms);
  SEXP information = SET_VECTOR_ELT(result, 2, Rf_allocMatrix(REALSXP, (int)terms, (int)terms));
  const double value = fit_logit_spline(&spline, mode, logits, REAL(information));
  *ffi_add_doubles(result, 3, 1) = value;
  UNPROTECT(1);
  return result;
}

SEXP ffi_logistic_loss(SEXP centre, SEXP scale, SEXP theta, SEXP link, SEXP x, SEXP y, SEXP weights,
                       SEXP targets, SEXP with_value) {
  const Logistic model = read_logistic(centre, scale, theta);
  const LogisticRows data = {read_link(link), read_rows(x, y, weights), ffi_doubles(targets, 2)};
  const LogisticLoss loss = logistic_loss(&model, &data, ffi_flag(with_value));
  const int size = model.bent ? 3 : 2;
  SEXP result = PROTECT(ffi_objective(size));
  *REAL(VECTOR_ELT(result, 0)) = loss.value;
  double *gradient = REAL(VECTOR_ELT(result, 1)), *hessian = REAL(VECTOR_ELT(result, 2));
  for (int j = 0; j < size; j++) {
    gradient[j] = loss.gradient[j];
    for (int k = 0; k < size; k++) hessian[j * size + k] = loss.hessian[j * 3 + k];
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_logistic_probabilities(SEXP centre, SEXP scale, SEXP theta, SEXP z) {
  const Logistic model = read_logistic(centre, scale, theta);
  const double *at = ffi_doubles(z, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(z);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *p = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    p[i] = isnan(at[i]) ? at[i] : inside_plogis(logistic_logit(&model, at[i]));
    allow_interrupt(i);
  }
  UNPROTECT(1);
  return result;
}
