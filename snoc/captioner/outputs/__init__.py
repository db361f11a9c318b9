"""Where captions go: the terminal, sidecars, a file of results, drawings. Each is a `Writer`."""
