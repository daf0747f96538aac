# Figures from arXiv 2302.04865, for an experiment's `published`.
table2:
  title: Table 2
  note: &rates In %, trajectory-length-weighted in brackets. Means of two runs, without intervals.
  header: &header [Model, "Seen SR [TLW]", "Seen GC [TLW]", "Unseen SR [TLW]", "Unseen GC [TLW]"]
  rows:
    - &baseline [E.T., "15.2 [1.4]", "15.6 [3.5]", "4.8 [0.2]", "3.3 [1.2]"]
    - [ELBA w/E, "15.5 [1.4]", "19.4 [3.7]", "5.3 [0.4]", "3.8 [1.0]"]
    - [ELBA w/G, "15.6 [1.8]", "17.1 [3.7]", "5.1 [0.2]", "3.6 [1.0]"]
table3:
  title: Table 3
  note: *rates
  header: *header
  rows:
    - *baseline
    - ["ELBA w/E, oracle", "16.0 [1.5]", "19.4 [4.4]", "4.9 [0.2]", "3.6 [0.9]"]
    - ["ELBA w/E, generated", "15.6 [1.9]", "19.0 [4.2]", "4.9 [0.2]", "3.6 [0.9]"]
    - ["ELBA w/E, combined", "15.5 [1.4]", "19.4 [3.7]", "5.3 [0.4]", "3.8 [1.0]"]
    - ["ELBA w/G, oracle", "15.4 [1.6]", "17.8 [4.2]", "5.0 [0.2]", "3.8 [1.1]"]
    - ["ELBA w/G, generated", "15.5 [2.2]", "18.6 [4.1]", "5.4 [0.3]", "3.8 [1.1]"]
    - ["ELBA w/G, combined", "15.6 [1.8]", "17.1 [3.7]", "5.1 [0.2]", "3.6 [1.0]"]
figure3:
  title: Questions per task, §6.3
  note: Mean ± SD on the seen split, with oracle questions. Figure 3's rates are only plotted.
  header: [Model, Questions]
  rows:
    - [ELBA w/E, 44 ± 64]
    - ["ELBA w/F, 3", 102 ± 101]
figure4:
  title: Chosen thresholds, Appendix A
  note: Tuned on the validation games for the released E.T. Figure 4's rates are only plotted.
  header: [Measure, Threshold]
  rows:
    - [Entropy of action and of object, "0.9"]
    - [Gradient norm, "1.2"]
