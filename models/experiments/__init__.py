"""The experiments of Mulamba and others, on our networks and our solver."""
