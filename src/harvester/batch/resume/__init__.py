"""Runs that can go on after a crash: a journal of inputs, checked against what was written."""
