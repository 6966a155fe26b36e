# A finding is one thing that the rows show: `what` was measured, and an interval for it. Its
# estimate against the `ideal` value says which way and how much, and its limits how sure.
#
# The finding "slope" is put into words by slope_wording(about, ideal), which gives
#
#   show(x)        a value as text
#   states(value)  a clause that gives the value
#   allows(range)  what the data still allow, given the two limits joined by "to"
#   low, high      what it means for the value to be below the ideal, and above
finding <- function(what, interval, ideal, about = "") {
  c(list(what = what, ideal = ideal, about = about), interval)
}
