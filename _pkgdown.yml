template:
  bootstrap: 5

reference:
  - title: Repair
    desc: Fit a recalibration to past predictions and outcomes, and apply it to new ones.
    contents:
      - recalibrate
      - predict.recalibration
      - distribution-methods
      - classifier-methods
      - out_of_fold
  - title: Diagnose
    desc: Is the stated uncertainty off, by more than chance?
    contents:
      - calibration_report
      - calibration_curve
      - plot.calibration_curve
      - calibration_error
      - pit_values
  - title: Forecasts of a number
    desc: Make vectors of predictive distributions, and read them.
    contents:
      - predictive
      - predictive_quantiles
      - as_predictive
      - dpredictive
      - quantile.predictive
  - title: Inspect a fit
    contents:
      - recalibration
      - plot.recalibration
      - recalibration_table
  - title: Work with other packages
    contents:
      - tidy.recalibration
      - autoplot.recalibration
      - as_distributional
  - title: Isotonic regression
    contents:
      - pav
