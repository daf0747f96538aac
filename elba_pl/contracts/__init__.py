"""The interfaces between agent, simulator and answerer, and the records of a run."""
