format_version: 1
title: Asking at a price
about: >-
  The goal agent weighs each question against its price. Its gain is over silence, and each rival's
  is over it, at the same price. A script does all that it guesses, then asks "What next?" until
  nothing is left; the hedging one also acts as the goal agent does. The routine asks what next, about
  that object, and once at the end. The parrot never reads the dialogue. The timed rows ask the
  best question whatever it is worth. The ceiling is told whether its guess is right.
baseline: Silent
settings: {preset: cpu, answerer: goal}
rows:
  Silent: {ask: never, price: 0.03}
  Goal agent w/E: {sweep: {price: [0.01, 0.03, 0.05]}}
  Goal agent w/G:
    ask: gradient
    sweep: &against
      price: [0.01, 0.03, 0.05]
      baseline: ["Goal agent w/E, 0.01", "Goal agent w/E, 0.03", "Goal agent w/E, 0.05"]
  Script: {choice: script, hedge: false, sweep: *against}
  Hedging script: {choice: script, sweep: *against}
  Routine: {choice: routine, sweep: *against}
  Closed questions: {questions: closed, hedge: false, sweep: *against}
  Parrot: {choice: script, planner: blind, goal_entropy: -1, hedge: false, sweep: *against}
  At the start: {ask: start, hedge: false, sweep: *against}
  Fixed timing: {ask: fixed, hedge: false, sweep: {<<: *against, interval: [6, 6, 20]}}
  Random timing: {ask: random, interval: 6, hedge: false, sweep: *against}
  Ceiling: {told_if_wrong: true, sweep: *against}
figures:
  cost: {title: Success against the cost of the answers, x: cost, y: [sr]}
  net: {title: Net success at each price, x_label: Price, y: [net_success]}
