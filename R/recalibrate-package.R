#' @keywords internal
#' @useDynLib recalibrate, .registration = TRUE
#' @importFrom stats predict
"_PACKAGE"
