"""Things that propose labels."""
