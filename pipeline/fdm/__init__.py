"""The stages of the FDM branch. With `fdm.enabled: false`, dvc.yaml has none of them."""
