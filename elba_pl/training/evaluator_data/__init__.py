"""The QA Evaluator's examples, which need a trained Actioner."""
