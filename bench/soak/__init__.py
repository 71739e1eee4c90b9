"""Holds threaded servers under load on two carriers, and looks for hangs, errors and growth."""
