"""The QA Generator (§4.3): template and answer-aware questions."""
