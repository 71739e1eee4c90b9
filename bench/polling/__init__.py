"""What compiler interrupts save where a thread would otherwise poll."""
