"""New objects, taught by a few photos or by their name, with no training."""
