# The driver of "auto", for every kind of prediction. A kind supplies, beyond method_row()'s fields:
#
#   fit(data, ...)                the blend for all rows: see select-blend.R
#   leave(data, reason)           the blend that repairs nothing
#   fit_groups(data, pooled, ...) for each group, how it departs from the `pooled` blend, as a
#                                 method's `pooling` has it
#   attach(model, pooled)         that, made whole
#   loss                          the name of the loss in the blend's `validation`
#   details(model)                optional: more lines for print()
auto_method <- function(fit, apply, leave, fit_groups, attach, loss,
                        details = function(model) character(), takes = character(),
                        label = "a blend, chosen by cross-validation", ...) {
  method_row(
    function(data, ...) {
      reason <- why_unrepaired(data)
      if (!is.null(reason)) return(leave(data, reason))
      announce_stage(data, "Comparing candidates for")
      fit(data, ...)
    },
    apply, label, ..., options = option_names(fit),
    describe = function(model) {
      c(describe_blend(model), details(model), describe_validation(model, loss))
    },
    takes = c(takes, "few rows", "design"),
    pooling = list(
      fit = function(data, pooled, ...) {
        if (is.null(why_unrepaired(data))) return(fit_groups(data, pooled, ...))
        vector("list", nrow(data$spec$groups))
      },
      attach = attach
    )
  )
}
