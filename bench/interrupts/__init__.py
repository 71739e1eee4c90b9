"""What `ferry cc --interrupts` costs, and how well it keeps the interval."""
