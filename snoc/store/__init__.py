"""Storage: Zarr stores, versioned JSON documents and the extraction cache."""
