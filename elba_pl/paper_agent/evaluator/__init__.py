"""The QA Evaluator (§4.4): how well a question-answer pair fits a state."""
