"""Why each mention was missed, what the detector allows, and the page that shows a run."""
