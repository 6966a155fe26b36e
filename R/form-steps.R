# The monotone functions that a transformed form is made of. Each takes one number `a` for each row:
#
#   forward(v, a, inside)  the function; `inside` is FALSE where v is an end of the support
#   inverse(y, a)          its inverse, infinite or out of the domain where y is out of the range
#   log_slope(v, a)        the log of the size of its derivative
#   falls(a)               is it decreasing?
#   whole(a)               does it keep whole numbers whole?
#   domain                 "real", "positive", "nonnegative" or "above -1"
#   rate(a)                for an exponential, the r of exp(r v)
#   undoes                 the step that it cancels

new_step <- function(forward, inverse, log_slope, format, falls = never, whole = never,
                     domain = "real", ..., linear = FALSE, infix = FALSE) {
  list(
    forward = forward, inverse = inverse, log_slope = log_slope, format = format, falls = falls,
    whole = whole, domain = domain, linear = linear, infix = infix, ...
  )
}

never <- function(a) logical(length(a))
is_negative <- function(a) a < 0
is_whole_number <- function(a) a == round(a)
format_call <- function(name) function(x, a) paste0(name, "(", x, ")")
at_least_zero <- function(v) abs(pmax(v, 0))

# A quantile that underflowed or overflowed has a finite logarithm all the same.
loggable <- function(v, inside) {
  replace(at_least_zero(v), inside, clamp(v[inside], 2^-1074, .Machine$double.xmax))
}

linear_steps <- list(
  add = new_step(
    function(v, a, inside) v + a, function(y, a) y - a, function(v, a) 0,
    function(x, a) ifelse(startsWith(a, "-"), paste(x, "-", substring(a, 2L)), paste(x, "+", a)),
    whole = is_whole_number, linear = TRUE, infix = TRUE
  ),
  multiply = new_step(
    function(v, a, inside) v * a, function(y, a) y / a, function(v, a) log(abs(a)),
    function(x, a) ifelse(a == "-1", paste0("-", x), paste(a, "*", x)),
    is_negative, is_whole_number, linear = TRUE, infix = TRUE
  ),
  divide = new_step(
    function(v, a, inside) v / a, function(y, a) y * a, function(v, a) -log(abs(a)),
    function(x, a) paste(x, "/", a),
    is_negative, function(a) is_whole_number(1 / a), linear = TRUE, infix = TRUE
  )
)

power_log_slope <- function(v, a) log(abs(a)) + replace((a - 1) * log(abs(v)), a == 1, 0)

power_steps <- list(
  power = new_step(
    function(v, a, inside) at_least_zero(v)^a,
    function(y, a) ifelse(y < 0, -sign(a) * Inf, abs(y)^(1 / a)),
    power_log_slope, function(x, a) paste0(x, "^", a),
    is_negative, function(a) a > 0 & is_whole_number(a), "nonnegative", infix = TRUE
  ),
  odd_power = new_step(
    function(v, a, inside) v^a, function(y, a) sign(y) * abs(y)^(1 / a),
    power_log_slope, function(x, a) paste0(x, "^", a), whole = is_whole_number, infix = TRUE
  ),
  sqrt = new_step(
    function(v, a, inside) sqrt(at_least_zero(v)), function(y, a) replace(y^2, y < 0, -Inf),
    function(v, a) -log(4 * abs(v)) / 2, format_call("sqrt"), domain = "nonnegative"
  ),
  reciprocal = new_step(
    function(v, a, inside) a / at_least_zero(v), function(y, a) abs(a) / at_least_zero(sign(a) * y),
    function(v, a) log(abs(a)) - 2 * log(v), function(x, a) paste(a, "/", x),
    function(a) a > 0, domain = "positive", infix = TRUE
  )
)

exponential_steps <- list(
  exp = new_step(
    function(v, a, inside) exp(v), function(y, a) log(at_least_zero(y)), function(v, a) v,
    format_call("exp"), rate = function(a) rep(1, length(a)), undoes = "log"
  ),
  expm1 = new_step(
    function(v, a, inside) expm1(v), function(y, a) log1p(pmax(y, -1)), function(v, a) v,
    format_call("expm1"), rate = function(a) rep(1, length(a)), undoes = "log1p"
  ),
  exponential = new_step(
    function(v, a, inside) a^v, function(y, a) log(at_least_zero(y), a),
    function(v, a) v * log(a) + log(abs(log(a))), function(x, a) paste0(a, "^", x),
    function(a) a < 1, is_whole_number, rate = log, infix = TRUE
  ),
  log = new_step(
    function(v, a, inside) log(loggable(v, inside)), function(y, a) exp(y), function(v, a) -log(v),
    format_call("log"), domain = "positive", undoes = "exp"
  ),
  log1p = new_step(
    function(v, a, inside) log1p(pmax(v, inside * 2^-53 - 1)), function(y, a) expm1(y),
    function(v, a) -log1p(v), format_call("log1p"), domain = "above -1", undoes = "expm1"
  ),
  logarithm = new_step(
    function(v, a, inside) log(loggable(v, inside), a), function(y, a) a^y,
    function(v, a) -log(v) - log(abs(log(a))), function(x, a) paste0("log(", x, ", ", a, ")"),
    function(a) a < 1, domain = "positive"
  )
)

transform_steps <- c(linear_steps, power_steps, exponential_steps)
