"""Holds servers under load, with faults now and then, and looks for hangs, errors and growth."""
