"""Scene graphs: from a sentence to a graph, the edit of an object, and back to a sentence."""
