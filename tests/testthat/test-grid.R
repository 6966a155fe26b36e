# A slice of bench/grid, which a built package does not hold.
grid_files <- test_path("..", "..", "bench", "grid", c("kinds.R", "designs.R", "cells.R"))
skip_if_not(all(file.exists(grid_files)))
skip_if_not_installed("survival")

test_that("a slice of the grid keeps every promise", {
  skip_on_cran()
  grid <- new.env()
  for (file in grid_files) sys.source(file, grid)
  cells <- data.frame(
    kind = c("numbers", "quantiles", "events", "classes", "curves", "horizon"),
    design = c("slow series", "2 dates", "12 clusters", "4 clusters", "panel", "600 rows")
  )
  expect_identical(grid$run_cells(cells, 25L)$broken, rep("", 6L))
})
