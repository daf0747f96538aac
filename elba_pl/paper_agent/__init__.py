"""The paper's ELBA: an Actioner, a Planner, a QA Generator and a QA Evaluator."""
