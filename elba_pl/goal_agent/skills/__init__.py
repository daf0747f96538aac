"""Skills: finding, going to and handling instances, through TEACh's 17 actions."""
