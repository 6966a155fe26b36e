# What is printed, as one line, once it is known to fit the page.
printed <- function(x) {
  lines <- capture.output(print(x))
  testthat::expect_lte(max(nchar(lines, "width")), 80L)
  gsub(" +", " ", paste(lines, collapse = " "))
}

# Normal outcomes with no sampling noise, in no order.
even_normals <- function(n, sd = 1) sd * qnorm(ppoints(n))[order(private_uniform(n))]
