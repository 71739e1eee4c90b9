"""The benchmark of a server that is patched for ESCA."""
