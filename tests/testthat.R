library(testthat)
library(recalibrate)

test_check("recalibrate")
