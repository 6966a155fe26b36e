template:
  bootstrap: 5

reference:
  - title: Repair
    desc: Fit a recalibration to past predictions and outcomes, and apply it to new ones.
    contents:
      - recalibrate
      - predict.recalibration
      - recalibrate_online
      - label_sets
      - out_of_fold
  - title: Methods
    contents:
      - distribution-methods
      - classifier-methods
      - survival-methods
      - local-method
  - title: Diagnose
    desc: Is the stated uncertainty off, by more than chance?
    contents:
      - glossary
      - calibration_report
      - summary.calibration_report
      - confint.calibration_report
      - calibration_curve
      - plot.calibration_curve
      - plot.calibration_timeline
      - calibration_scan
      - plot.calibration_scan
      - calibration_error
      - proper_score
      - pit_values
  - title: Forecasts of a number
    desc: Make vectors of predictive distributions, and read them.
    contents:
      - predictive
      - predictive_quantiles
      - predictive_survival
      - as_predictive
      - predictive_mixed
      - dpredictive
      - quantile.predictive
      - confint.predictive
      - plot.predictive
      - predictive-arithmetic
      - predictive-columns
  - title: Inspect a fit
    contents:
      - recalibration
      - plot.recalibration
      - recalibration_table
  - title: Work with other packages
    contents:
      - tidy.recalibration
      - tidy.predictive
      - autoplot.recalibration
      - as_distributional
  - title: Isotonic regression
    contents:
      - pav
