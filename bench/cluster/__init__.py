"""What `ferry cc --cluster` gains in small loops and in real programs, and what it costs."""
