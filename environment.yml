# snoc with detectron2, which pip does not have. From this folder:
#
#     conda env create -f environment.yml && conda activate snoc
#
# These are the CPU builds. For an NVIDIA GPU, change "cpu*" to "cuda*": torch follows.
name: snoc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - detectron2=0.6=cpu*
  - torchvision  # from here, or pip would replace the torch that detectron2 was built against
  - setuptools<82  # detectron2's model zoo imports pkg_resources, which 82 removed
  - pip
  - pip:
      - -e .[dev]
