# Versions are stated once, in pyproject.toml, and the last line applies them.
name: polygrade
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - aiohttp
  - ipywidgets
  - jupyterlab
  - matplotlib-base
  - msgspec
  - nbgrader
  - nh3
  - numpy
  - pip
  - psutil
  - pytest
  - pip:
      - -e .[dev]
