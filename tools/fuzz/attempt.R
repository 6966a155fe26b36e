# One call: how it is made hostile, judged and counted.

state <- list2env(list(
  calls = 0L, hostile_calls = 0L, checks = 0L, answered = 0L, reached = character(),
  faults = list()
))

start_episode <- function(seed) {
  set.seed(seed)
  state$seed <- seed
  state$wildness <- pick(0.05, 0.2, 0.6)
  # Set once an extreme value has gone into the episode's data.
  state$extreme <- FALSE
}

reach <- function(names) {
  state$reached <- union(state$reached, names)
}

# Loads every function once, so that each child process need not.
warm_up <- function() {
  invisible(eapply(asNamespace("recalibrate"), force, all.names = TRUE))
}

# `args` with one of them spoiled. A method's first argument keeps its class, or it would not be
# that method which is called.
spoil <- function(args, is_method) {
  at <- sample.int(length(args), 1L)
  if (is_method && at == 1L) return(replace(args, 1L, list(tamper(args[[1L]]))))
  replace(args, at, list(pick(junk(), junk(), mangle(args[[at]]), tamper(args[[at]]))))
}

# The answer, or NULL after a refusal; and `problems`.
observe <- function(fn, args, spoiled) {
  problems <- character()
  note <- function(condition) {
    where <- substr(deparse(conditionCall(condition)[[1L]])[[1L]], 1L, 30L)
    problems <<- c(problems, paste0(conditionMessage(condition), " [", where, "]"))
    NULL
  }
  setTimeLimit(cpu = 20)
  on.exit(setTimeLimit())
  answer <- tryCatch(
    withCallingHandlers(
      list(do.call(fn, args, quote = TRUE)),
      warning = function(warning) {
        if (!inherits(warning, "recalibrate_warning")) note(warning)
        invokeRestart("muffleWarning")
      },
      message = function(message) invokeRestart("muffleMessage")
    ),
    recalibrate_error = function(error) {
      if (!spoiled && grepl("damaged", conditionMessage(error))) note(error)
    },
    error = note
  )
  list(answer = answer, problems = problems)
}

# Calls `fn`, with a spoiled argument in a share `spoiling` of calls. `valid(answer, args)` stops if
# the answer is wrong. A `class` says which S3 method is meant, and `fixed` arguments are never
# spoiled. Gives the answer, if it is sound.
attempt <- function(fn, args, valid = function(answer, args) NULL, class = NULL, spoiling = 0.4,
                    fixed = list()) {
  name <- paste(c(sub(".*::", "", fn), class), collapse = ".")
  force(args)
  spoiled <- chance(spoiling)
  if (spoiled) args <- spoil(args, !is.null(class))
  args <- c(args, fixed)
  callee <- if (grepl("::", fn, fixed = TRUE)) eval(str2lang(fn)) else match.fun(fn)
  seen <- observe(callee, args, spoiled)
  if (!is.null(seen$answer)) {
    seen$problems <- c(seen$problems, tryCatch({
      suppressWarnings(valid(seen$answer[[1L]], args))
      NULL
    }, error = function(error) paste("Invalid:", conditionMessage(error))))
  }
  reach(name)
  state$calls <- state$calls + 1L
  state$hostile_calls <- state$hostile_calls + (spoiled || state$extreme)
  state$answered <- state$answered + !is.null(seen$answer)
  if (length(seen$problems)) {
    record_fault(name, paste0(if (spoiled) "(spoiled) ", seen$problems[[1L]]), fn, args)
  }
  if (!spoiled && !length(seen$problems)) seen$answer[[1L]]
}

# A call that later calls build on: spoiled `times` times, and then made as it is.
build <- function(fn, args, valid, class = NULL, times = 2L) {
  for (i in seq_len(times)) attempt(fn, args, valid, class, spoiling = 1)
  attempt(fn, args, valid, class, spoiling = 0)
}

record_fault <- function(name, what, fn, args) {
  fault <- list(name = name, seed = state$seed, what = what, fn = fn, args = args)
  state$faults <- c(state$faults, list(fault))
}

# A call on ordinary data, whose answer must be `right()`. A refusal is a fault too.
check <- function(fn, args, what, right) {
  seen <- observe(match.fun(fn), args, spoiled = FALSE)
  state$calls <- state$calls + 1L
  state$checks <- state$checks + 1L
  state$answered <- state$answered + !is.null(seen$answer)
  if (is.null(seen$answer)) what <- paste(what, "(refused)")
  if (length(seen$problems) || is.null(seen$answer) || !isTRUE(right(seen$answer[[1L]]))) {
    record_fault(fn, c(seen$problems, what)[[1L]], fn, args)
  }
}
