"""Guards for agent frameworks. A module here is imported only when its framework is asked for."""
