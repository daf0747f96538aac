"""TEACh's files, actions, object lexicon, goals and scores."""
