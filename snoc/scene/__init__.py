"""Plain data about photos: boxes, detections and regions. No network and no files."""
